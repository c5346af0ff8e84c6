"""Render the markers of a map as SVG. A map has thousands, and a Jinja macro takes several times as long for each."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from kb.web.context import get_graph
from kb.web.links import build_url
from kb.web.svg.maps import Marker

_SHAPE_COUNT = 3


def render_marker_shape(style: int, x: float, y: float, radius: float) -> Markup:
    """Return the element for `style`, centred on `x` and `y`."""
    return Markup(_format_shape(style, x, y, radius))


def render_markers(markers: Iterable[Marker]) -> Markup:
    """Return `markers` as links to their languages, outside the tab order, because every map has a list next to it."""
    base, root_url, links = get_graph().base, build_url(), []
    for x, y, radius, language, style in markers:
        url = root_url + str(language.iri).removeprefix(base)
        title = f"{language.name}: {language.examples:,}" if language.examples else language.name
        shape = _format_shape(style, x, y, radius)
        links.append(f'<a href="{escape(url)}" tabindex="-1"><title>{escape(title)}</title>{shape}</a>')
    return Markup("\n".join(links))


def _format_shape(style: int, x: float, y: float, radius: float) -> str:
    """Return a circle, a square or a triangle. Consecutive styles cycle through them."""
    if style % _SHAPE_COUNT == 2:
        side = radius * 1.7
        position = f'x="{x - side / 2:.1f}" y="{y - side / 2:.1f}"'
        return f'<rect class="s{style}" {position} width="{side:.1f}" height="{side:.1f}"/>'
    if style and style % _SHAPE_COUNT == 0:
        half_width = radius * 1.25
        path = f"M{x} {y - half_width:.1f}l{half_width:g} {radius * 2:g}h-{half_width * 2:g}z"
        return f'<path class="s{style}" d="{path}"/>'
    return f'<circle class="s{style}" cx="{x}" cy="{y}" r="{radius}"/>'
