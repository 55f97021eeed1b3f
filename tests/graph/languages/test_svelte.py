SHOP = """
#- types.ts
import { writable } from "svelte/store"
export interface Item { price: number; parts: Item[] }
export const cart = writable<Item[]>([])
export function money(n: number) { return `${n}` }
export async function load(): Promise<Item> {}
export function tooltip(node, text) {}
"""


def test_runes_snippets_and_blocks(check):
    check(
        SHOP
        + """
#- Row.svelte
<script lang="ts">
  import type { Item } from "./types"
  let { item, onpick, footer }: { item: Item; onpick: (item: Item) => void; footer: unknown } = $props()
  const first = $derived.by(() => item.parts[0])
</script>
<b title="{first.price} }">{item.price}</b>
// ^ references first, item, types.ts::Item.price
#- Cart.svelte
<script lang="ts">
  import Row from "./Row.svelte"
  import { cart, load, money, tooltip } from "./types"
  type Part = { type: "a"; size: 1 } | { type: "b"; size: 2 }
</script>
{#each $cart as item, money (item.price)}
// ^ references types.ts::cart, types.ts::Item.price
  {@const part = item.parts[0]}
  <Row {item}
  // ^ calls Row.svelte
  // ^ references Row.svelte::props.item
    onpick={(picked) => { money(picked.price, "}") }}>
    // ^ references Row.svelte::props.onpick, types.ts::Item.price
    // ^ nothing
    {#snippet footer()}{part.price}{/snippet}
    // ^ references Row.svelte::props.footer, types.ts::Item.price
  </Row>
{:else}
  <p use:tooltip={money(0)}>{@render note(/'/)}</p>
  // ^ calls types.ts::tooltip, types.ts::money, note
{/each}
{#snippet note(load)}{load()}{/snippet}
// ^ nothing
{#each [] as Part[] as part}{#if part.type === "b"}{part.size}{/if}{/each}
// ^ references Part, Part.size#2
// ^ likely references Part.type, Part.type#2
{#await load()}
{:then found}{found.price}
// ^ references types.ts::Item.price
{:catch found}{found.price}{/await}
// ^ references
<svelte:head><script>function inPage() { money(1) }</script></svelte:head>
// ^ nothing
"""
    )


def test_exported_props_events_reactive_names_and_page_data(check):
    check(
        SHOP
        + """
#- theme.ts
import { writable } from "svelte/store"
export default writable("dark")
#- Row.svelte
<script context="module">export const shared = 1</script>
<script lang="ts">
  export let label
  let klass
  export { klass as class }
  const dispatch = createEventDispatcher<{ pick: number }>()
</script>
<b on:click={() => dispatch("pick", 1)} class:label />
// ^ references emits.pick, label
#- src/routes/+layout.server.ts
import { load as loadItem } from "../../types"
export const load = async () => ({ top: await loadItem() })
#- src/routes/cart/+page.svelte
<script>
  import Row from "../../../Row.svelte"
  import theme from "../../../theme"
  export let data
  $: label = data.top
</script>
<Row bind:label class="a" shared on:pick let:data>{data}</Row>
// ^ references Row.svelte::label, Row.svelte::klass, Row.svelte::emits.pick, label
<svelte:component this={Row} label={$theme} />{label.price}
// ^ calls Row.svelte
// ^ references Row.svelte::label, theme.ts, label
// ^ likely references types.ts::Item.price
"""
    )
