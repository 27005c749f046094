"""Features, or the reason why a content has none, as bytes for the cache.

JSON keeps a time's offset, which MessagePack would turn into UTC.
"""

from binascii import a2b_base64
from typing import Any

import msgspec
import numpy as np

from photoplay.analysis.records import Features


def _pack(array: Any) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _unpack(_type: type, packed: tuple[str, list[int], str]) -> Any:
    dtype, shape, data = packed
    return np.frombuffer(a2b_base64(data), dtype).reshape(shape)


_DECODER: msgspec.json.Decoder[Features | str] = msgspec.json.Decoder(Features | str, dec_hook=_unpack)


def encode_features(features: Features | str) -> bytes:
    return msgspec.json.encode(features, enc_hook=_pack)


def decode_features(record: bytes) -> Features | str:
    return _DECODER.decode(record)
