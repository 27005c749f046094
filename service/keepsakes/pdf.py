"""A book as a PDF for print."""

import io
import math
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pikepdf
from PIL import Image

from photoplay.analysis.arrays import box_in
from photoplay.analysis.book.layout import Book
from photoplay.analysis.book.paper import BLEED, INCH
from photoplay.analysis.book.records import Place
from photoplay.analysis.book.sizes import DPI
from photoplay.analysis.lettering import Fonts
from photoplay.analysis.memory import decode_scope
from photoplay.analysis.picture.colour import SRGB
from photoplay.analysis.picture.scale import part_of
from photoplay.connectors.out_file import MAKER
from photoplay.service.export.pictures import jpeg
from photoplay.service.keepsakes.fonts import check_letters
from photoplay.service.keepsakes.originals import Originals
from photoplay.service.keepsakes.typesetting import Document
from photoplay.service.progress import Progress, silent
from photoplay.service.threads import worked_ahead

QUALITY = 92
POINTS = 72 / INCH


def write_pdf(
    book: Book, originals: Originals, fonts: Fonts, file: Path, progress: Progress = silent
) -> None:
    """Single pages with bleed all round. Every photo is encoded anew, so none of its metadata comes along."""
    lines = book.lines
    check_letters((line.text for line in lines), fonts)
    document = Document("mm", book.paper.bled[2:], fonts, lines)
    places = [place for page in book.sheets for place in page.places]
    with closing(worked_ahead(_printer(originals, max(DPI, book.paper.dpi)), places)) as jpegs:
        for number, page in enumerate(book.sheets, start=1):
            document.add_page()
            for box, colour in [(book.paper.bled, page.background), *((f.box, f.colour) for f in page.fills)]:
                document.set_fill_color(colour)
                document.rect(BLEED + box[0], BLEED + box[1], *box[2:], style="F")
            for place in page.places:
                document.image(
                    io.BytesIO(next(jpegs)), BLEED + place.box[0], BLEED + place.box[1], *place.box[2:]
                )
            for line in page.lines:
                document.set_line(line, BLEED)
            progress("Printing the pages", number, book.pages)
    document.set_title(fonts.cleaned(book.title))
    document.set_creator(MAKER)
    document.set_display_mode("fullpage", "TwoPageRight")
    with pikepdf.open(io.BytesIO(document.output())) as pdf:
        _mark_for_print(pdf)
        pdf.save(file)


def _printer(originals: Originals, dpi: int) -> Callable[[Place], bytes]:
    @decode_scope()
    def printed(place: Place) -> bytes:
        """At `dpi`, or with all the pixels that there are."""
        features = originals.photos[place.photo].features
        scale = min(1, place.box[2] / INCH * dpi / (place.crop[2] * features.width))
        _, _, width, height = box_in((0, 0, features.width * scale, features.height * scale), place.crop)
        pixels = part_of(
            originals.picture(place.photo, scale), place.crop, math.ceil(width), math.ceil(height)
        )
        return jpeg(Image.fromarray(pixels), QUALITY)

    return printed


def _mark_for_print(pdf: pikepdf.Pdf) -> None:
    """Where to cut, and that every colour is sRGB."""
    name = pikepdf.Name
    profile = pdf.make_stream(SRGB.tobytes(), N=3)
    intent = pikepdf.Dictionary(
        Type=name.OutputIntent, S=name.GTS_PDFX, OutputConditionIdentifier="sRGB IEC61966-2.1"
    )
    intent.DestOutputProfile = profile
    pdf.Root.OutputIntents = pikepdf.Array([intent])
    for page in pdf.pages:
        _, _, width, height = map(float, page.mediabox)
        bleed = BLEED * POINTS
        page.bleedbox = pikepdf.Array([0, 0, width, height])
        page.trimbox = pikepdf.Array([bleed, bleed, width - bleed, height - bleed])
        page.resources.ColorSpace = pikepdf.Dictionary(DefaultRGB=pikepdf.Array([name.ICCBased, profile]))
