"""A verdict as the stars and flags of an XMP sidecar."""

from collections.abc import Mapping
from itertools import count
from xml.dom import XMLNS_NAMESPACE
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml import minidom

from photoplay.analysis.culling.verdicts import Verdict
from photoplay.analysis.picture.xmp import DIGIKAM_REJECTED, WAS, WROTE, read_xmp

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DYNAMIC_MEDIA = "xmpDM", "http://ns.adobe.com/xmp/1.0/DynamicMedia/"
PHOTOPLAY = "photoplay", "urn:photoplay:cull:1/"
SPACES = {  # each property's usual prefix, and its namespace
    "Rating": ("xmp", "http://ns.adobe.com/xap/1.0/"),
    "PickLabel": ("digiKam", "http://www.digikam.org/ns/1.0/"),
    "pick": DYNAMIC_MEDIA,
    "good": DYNAMIC_MEDIA,
    WROTE: PHOTOPLAY,
    WAS: PHOTOPLAY,
}
# Below four stars, so that no photo becomes a favourite where a program drops Photoplay's record.
# darktable rejects by the rating, digiKam by its label, and Lightroom by the last two.
MARKS_OF: dict[Verdict, dict[str, str]] = {
    "keep": {"Rating": "3"},
    "spare": {"Rating": "1"},
    "reject": {"Rating": "-1", "PickLabel": DIGIKAM_REJECTED, "pick": "-1", "good": "False"},
}
YOURS = "it has your own rating or flag"
BLANK = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()


def marked(packet: bytes, verdict: Verdict, over_one_star: bool = False) -> bytes:
    """The sidecar with the verdict and all else that it held. Raises `ValueError` where it must stay."""
    xmp, marks = read_xmp(packet), MARKS_OF[verdict]
    found, written = (
        {name: value for name, value in some.items() if value != "0"} for some in (xmp.marks, xmp.written)
    )
    if found != written and not (over_one_star and found == {"Rating": "1"} and not written):
        raise ValueError(YOURS)
    record = {name: value.lower() for name, value in marks.items()}
    if written == record:
        return packet
    values = dict.fromkeys(written, "") | marks | {WROTE: " ".join(map("=".join, record.items()))}
    if not written and "Rating" in xmp.marks:  # no stars here go on hiding any inside the picture
        values[WAS] = "0"
    try:
        document = minidom.parseString(packet.lstrip())
        _set(document, values)
        text = "".join(f"{node.toxml()}\n" for node in document.childNodes)
    except (ExpatError, RecursionError) as error:
        raise ValueError(f"it is not XML ({error})") from error
    return text.replace("\r", "&#13;").encode()  # a parser would take a bare one for a line break


def _set(document: Document, values: Mapping[str, str]) -> None:
    """An empty value removes the property, which may be an attribute or an element of any description."""
    descriptions = _descriptions(document)
    for name, value in values.items():
        usual, space = SPACES[name]
        for description in descriptions:
            if description.hasAttributeNS(space, name):
                description.removeAttributeNS(space, name)
            for element in description.getElementsByTagNameNS(space, name):
                if element.parentNode is description:
                    description.removeChild(element)
        if value:
            prefix = _prefix(document, usual, space)
            descriptions[0].setAttributeNS(XMLNS_NAMESPACE, f"xmlns:{prefix}", space)
            descriptions[0].setAttributeNS(space, f"{prefix}:{name}", value)


def _descriptions(document: Document) -> list[Element]:
    """Those of the picture itself, and not of a structure within."""
    if not (roots := document.getElementsByTagNameNS(RDF, "RDF")):
        raise ValueError("it is not XMP")
    root = roots[0]
    if found := [one for one in root.getElementsByTagNameNS(RDF, "Description") if one.parentNode is root]:
        return found
    description = document.createElementNS(RDF, "rdf:Description")
    description.setAttributeNS(XMLNS_NAMESPACE, "xmlns:rdf", RDF)
    description.setAttributeNS(RDF, "rdf:about", "")
    return [root.appendChild(description)]


def _prefix(document: Document, usual: str, space: str) -> str:
    """The one that the sidecar has for the namespace, or else one that means nothing else in it."""
    declared = [
        (name.removeprefix("xmlns:"), value)
        for element in document.getElementsByTagName("*")
        for name, value in element.attributes.items()
        if name.startswith("xmlns:")
    ]
    taken = {prefix for prefix, value in declared if value != space}
    own = (prefix for prefix, _ in declared if prefix not in taken)
    fresh = (prefix for n in count() if (prefix := f"{usual}{n or ''}") not in taken)
    return next(own, None) or next(fresh)
