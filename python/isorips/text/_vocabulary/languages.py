"""The ISO 639-1 code of a language, by its name in lower case."""

import re

_NAMES = """
af afrikaans ar arabic bg bulgarian bn bengali br breton ca catalan cs czech da danish de german
el greek en english eo esperanto es spanish et estonian eu basque fa persian fa farsi fi finnish
fr french ga irish gl galician gu gujarati ha hausa he hebrew hi hindi hr croatian hu hungarian
hy armenian id indonesian it italian ja japanese ko korean ku kurdish la latin lt lithuanian
lv latvian mr marathi ms malay nl dutch no norwegian pl polish pt portuguese ro romanian
ru russian sk slovak sl slovenian sl slovene so somali st sotho sv swedish sw swahili th thai
tl tagalog tr turkish uk ukrainian ur urdu vi vietnamese yo yoruba zh chinese zu zulu
is icelandic nb bokmal nb bokmål nn nynorsk si sinhala sr serbocroatian ro rumanian
da dansk de deutsch et eesti fr français gl galego hr hrvatski
"""
CODES: dict[str, str] = {name: code for code, name in re.findall(r"(\w+) (\w+)", _NAMES)}
