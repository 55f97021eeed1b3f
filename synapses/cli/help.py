"""The help pages: the commands by topic, and examples for each. Tests run the examples."""

from collections.abc import Iterator

from click import Command, Context, Group, HelpFormatter

TOPICS = {
    "Start here": "init connect disconnect doctor",
    "Ask about the code": "context show search impact path map view",
    "What the team knows": "rules memory phase",
    "Many agents": "claim release claims tasks drift",
    "A local model, and the sandbox": "ask model eval run policy",
    "Upkeep": "index status watch hook mcp serve export state schema completion",
}
EXAMPLES = """
init
init --yes --client claude --portable
connect claude --edit-hook
connect cursor --dry-run
disconnect cursor
doctor
context "The coupon discount is applied twice" --intent debug
context "Make Cart.total round down" --intent modify --budget 8000
show Cart.total
show shop/cart.py:12
search "credit card"
search "the cart is empty" --mode exact
impact Cart.total
impact --diff main
path handle_post vat
map --scope shop
view
view "The coupon discount is applied twice" --output packet.html
rules upsert no-web --from "shop/cart.py" --to "shop/web.py" --description "The cart knows no HTTP."
rules list
rules check --staged
rules delete no-web
rules upsert-adr --title "Round once" --decision "Only quantize rounds." --linked-files shop/money.py
rules list-adrs --status proposed
rules accept-adr --title "Round once"
rules dismiss-adr --title "Use floats"
memory save "Round once, at the end" --kind lesson --symbol Cart.total
memory search rounding
memory list --stale
memory delete 3f9c2a1b
phase testing
claim Cart.total --agent ann --purpose "Round down"
claims
release --agent ann
tasks create "Round down" --target Cart.total --priority 2
tasks next --agent ann
tasks update 3f9c2a1b --status done --agent ann
tasks overview
drift check "Fix the coupon" --progress advancing --distance 4
drift history
drift similarity "Fix the coupon" "Repair coupons"
drift score "Fix the coupon" --progress stuck --distance 4
drift reset "Add gift cards"
drift capabilities
ask "What happens if the cart is empty?"
model hardware
model list --context 16000
model setup
model status
model bench
model serve
model remove qwen3.5-4b
eval --commits 50
run -- pytest -q tests/test_cart.py
policy preflight "rm -rf build && make"
index --rebuild
status
watch
hook install
hook run
hook pre-edit < event.json
hook uninstall
mcp --path ~/code/shop
serve --port 8765
export --format graphml > graph.xml
state export backup.json
state import backup.json
schema > synapses.schema.json
completion bash > ~/.local/share/bash-completion/completions/synapses
completion fish > ~/.config/fish/completions/synapses.fish
""".strip().splitlines()


class ByTopic(Group):
    def format_commands(self, ctx: Context, formatter: HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for topic, names in TOPICS.items():
            with formatter.section(topic):
                formatter.write_dl([(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names.split()])


def commands_in(group: Group) -> Iterator[tuple[str, Command]]:
    for name, command in group.commands.items():
        yield name, command
        if isinstance(command, Group):
            yield from ((f"{name} {inner}", each) for inner, each in commands_in(command))


def add_examples(app: Group) -> None:
    for name, command in commands_in(app):
        lines = [f"  synapses {line}" for line in EXAMPLES if f"{line} ".startswith(f"{name} ")][:3]
        block = "\n".join(["\b", f"Example{'s' * (len(lines) > 1)}:", *lines])  # \b keeps click from wrapping it.
        command.epilog = f"{command.epilog}\n\n{block}" if command.epilog else block
