"""Reading only a file's metadata, in a worker process. Heavy imports are inside functions."""

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.records import Metadata
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.worker import read_exactly


def read_photo_metadata(file: SourceFile, digest: str, _models: ModelFiles) -> Metadata:
    """Raise `UnreadableFile` if `file` is unreachable or does not match `digest`."""
    from photoplay.analysis.picture.decode import UnreadablePicture, open_picture
    from photoplay.analysis.picture.metadata import read_metadata

    try:
        with open_picture(read_exactly(file, digest)) as image:
            return read_metadata(image)
    except UnreadablePicture:
        return Metadata()


def read_video_metadata(file: SourceFile, _digest: str, _models: ModelFiles) -> Metadata:
    """Raise `UnreadableFile` if `file` is unreachable."""
    from photoplay.analysis.video.reading import metadata_in, open_video
    from photoplay.analysis.video.records import UnreadableVideo

    try:
        with file.open() as stream, open_video(stream) as (container, _):
            return metadata_in(dict(container.metadata))
    except UnreadableVideo:
        return Metadata()
