"""The English in which people ask and complain. That a project lacks such a word tells nothing."""

from synapses_graph.index.fulltext.words import stem

_WORDS = """
    ability able above absent absolute accept accident accommodate accomplish accord accurate achieve across actual
    adapt additional adequate adjust adopt advance advice affect afterwards again against ago agree ahead aim alike
    allow almost alone along alongside already alter alternative although altogether always ambiguous among amount
    annoy anomaly another answer anybody anymore anyone anything anyway anywhere apart apparent appear apply approach
    appropriate arbitrary aren arise around arrive aside ask aspect assume attempt attention automatic available avoid
    aware away awful awkward back backward bad bare basic became become began begin behalf behave behavior behaviour
    behind believe belong below beneath benefit beside best better between beyond big bigger bit bizarre blank blind
    bloat blow bogus boilerplate bother bottleneck bottom brief bring brittle broad broke broken brought bug buggy
    bugfix bump bunch bypass came cannot capable care careful carry case catch caught cause certain chance change
    cheap choke choose chore chose chosen circumstance clarify clarity clash clean cleaner cleanup clear clearer clever
    close clumsy clutter codebase collide combine come common complain complaint complete complex complicate
    comprehensive concern concise conflict confuse consequence consider consistent consolidate constant consume contain
    continue contrary convenient convention cope correct corrupt cosmetic couldn couple course cover cramp crash crazy
    critical cruft cryptic culprit cumbersome current customer cut damage danger dead deal decide decouple decrease
    dedicate deep definite degrade deliberate demand depend deprecate describe desire despite detail detect determine
    didn die differ difference different difficult direct disallow disappear discover discrepancy discuss distinguish
    done double doubt down drastic drop due duplicate during earlier early ease easier easy edge effect efficient
    effort eight either elegant eliminate elsewhere empty encounter end endless enforce enhance enough ensure entire
    equal erroneous especially essential even eventual ever every everybody everyone everything everywhere exact
    examine example exceed excess exist expect expensive experience explain explanation explicit explode expose extra
    extraneous extreme face facilitate fact fail fair fall far fast faster fault faulty feat feature feel fell few
    fewer figure final find fine finish first fit five fix fixup flaky flaw flexible flicker follow forever forget
    forgot forgotten former forth found four fragile freeze frequent fresh friend friendlier front froze frozen
    frustrate full fully further future gain garbage garble gave general get give given glitch goes going gone good
    got gotten grab gradual graceful great grow guarantee guess hack hacky half halfway hand handful handle hang happen
    happy hard hardcode harden harder harm harmless hasn haven heavy held hello help hence high higher hit hold honor
    honour hope horrible hotfix huge hung hurt idea ideal identical illegal imagine immediate impact implement implicit
    important impossible improper improve inaccurate inadvertent inappropriate include incomplete inconsistent
    incorrect increase indeed indefinite independent indicate individual inefficient infinite influence inform initial
    inside instant instead insufficient intact intend intention interest interfere intermittent introduce intuitive
    investigate involve irrelevant issue itself janky jump junk keep kept kick kind knew know known lack lag laggy land
    large larger last late later latter lead leak learn least leave left leftover legitimate less let leverage lie
    likely likewise linger little live logic long longer look loose loosen lose loss lost lot low lower made magic main
    maintain major make malformed mangle manner manual many massive matter maybe mean meaningful meant meanwhile
    mechanism meet mention mere mess messy middle mind minimal minor misbehave misc mislead mismatch misplace miss
    misspell mistake mix modern modernize modify moment mostly move multiple mysterious naive narrow nasty natural near
    neat necessary need needless neither never nevertheless new newer next nice nicer nine nit nobody noise noisy
    nonetheless nonexistent nonsense nor normal notable nothing notice nowhere numerous obscure observe obsolete obtain
    obvious occasion occur odd off offer often okay old older omit once ones ongoing onto oops opposite optimise
    optimize ordinary original otherwise ought ourselves outcome outdated outside over overall overhaul overhead
    overlap overlook oversight own pain painful part partial particular past people perf perfect perform perhaps
    permanent permit persist person pick piece place plain plenty point pointless polish poor pop possible potential
    practical precise prefer premature prepare presence present presumably pretty prevent previous prior probable
    problem problematic proceed produce prone proper propose prove provide pure purpose put puzzle question quick quiet
    quirk quite raise ran random rare rather reach readable ready real realise realize reappear reason recent recognise
    recognize reduce redundant refactor reflect refuse regard regardless regress regular reject relate relax relevant
    reliable rely remain remember remove reorder reorganize repair repeat replace report reproduce require resilient
    respect respond responsible rest restore restructure result retain reuse reveal revamp revert revisit rework reword
    rewrite rid right rise robust rough run safe safer said same sane sanity saw say scenario seamless second see seem
    seen seldom sensible sent separate serious seven several severe shall shorten shorter shouldn show shown shrink
    side significant silent silly similar simple simpler simplify simply simultaneous single sit situation six skip
    slight slip slow slower sluggish small smaller smart smarter smooth sole solution solve somebody somehow someone
    something sometimes somewhat somewhere soon sorry sort speak special specific specify speed spend spent split
    sporadic spot spread spurious stable stale stall stand start stay step stick still stop straight strange stray
    streamline strict strong struggle stuck stuff subsequent subtle succeed success sudden suffer sufficient suggest
    suitable superfluous supply support suppose sure surface surprise survive suspect suspicious swallow swap symptom
    take taken talk tedious tell temporary ten tend terrible themselves therefore thing think third though thought
    thousand three threw throughout throw thrown thus tidy tight tighten till tiny today together told tolerate
    tomorrow took top total touch toward towards treat trick tricky tried trigger trip trivial trouble true truly try
    turn tweak twice two typical typo ugly ultimate unable unaffected unavailable unchanged unclear under underlying
    underneath understand undesired unexpected unfortunate unhandled unhelpful unify unintended unintentional unknown
    unless unlike unnecessary unneeded unreadable unrelated unreliable unresponsive unsafe unstable unsupported until
    unusable unused unusual unwanted upgrade upon usable use useful useless usual utilize vague vanish various vary
    verbose versus via violate visible visit visual wait walk want wasn waste way weak weird well went weren whatever
    whenever whereas wherever whichever whilst whole whom whose wide wider wild wipe wish within without won wonder
    wonky work workaround worse worst worth wouldn write written wrong wrote year yesterday yet yourself zero
    architecture assemble column endpoint field forbid function incoming interact limit outgoing overview participate
    reload represent subsystem
"""
_STEMS = frozenset(map(stem, _WORDS.split()))


def is_ordinary(word: str) -> bool:
    word = word.lower()
    return word.endswith(("ly", "ness", "ish")) or stem(word) in _STEMS
