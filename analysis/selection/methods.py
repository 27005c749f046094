"""The ways of choosing. The command line names them before it loads any."""

from typing import Literal

Method = Literal["social", "scalable", "salient"]
