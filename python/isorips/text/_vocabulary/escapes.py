"""Characters that HTML, XML and Moses's tokenizer write as `&quot;` or `&#91;`."""

import re

# A tokenizer may have escaped an escape again, or put spaces into it. Without its semicolon, as
# in "R&D" or "?a=1&copy=2", there is none.
_ESCAPE = re.compile(
    r"&(?:amp;)* (# ?\d{1,7}|quot|apos|amp|lt|gt|nbsp) ;"
    r"|&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});",
    re.ASCII,
)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    import html.entities

    name = escape[2] or escape[1].replace(" ", "")
    if name[0] == "#":
        return html.unescape(f"&{name};")
    return html.entities.html5.get(f"{name};", f"&{name};")
