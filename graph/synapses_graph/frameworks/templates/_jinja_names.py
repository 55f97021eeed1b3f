"""The names that Django's and Jinja's templates know, and the namespaces in which a project adds its own."""

from typing import Final

FILTERS: Final = "template filter"
TAGS: Final = "template tag"
TESTS: Final = "template test"
GLOBALS: Final = "template global"

_KEYWORDS_TEXT = """
    and autoescape block blocktrans blocktranslate call caller csrf_token cycle defined do elif else empty extends
    filter for from if import in include is load macro none not or set super with
"""
_DJANGO_FILTERS_TEXT = """
    add addslashes capfirst center cut date default default_if_none dictsort dictsortreversed divisibleby escape
    escapejs escapeseq filesizeformat first floatformat force_escape get_digit iriencode join json_script last length
    linebreaks linebreaksbr linenumbers ljust lower make_list phone2numeric pluralize pprint random rjust safe safeseq
    slice slugify stringformat striptags time timesince timeuntil title truncatechars truncatechars_html truncatewords
    truncatewords_html unordered_list upper urlencode urlize urlizetrunc wordcount wordwrap yesno
"""
KEYWORDS: Final = frozenset(_KEYWORDS_TEXT.split())
DJANGO_FILTERS: Final = frozenset(_DJANGO_FILTERS_TEXT.split())
