import random

import pytest

from synapses_graph.languages import language_of

SHOP = """
#- types.ts
export interface Item { price: number; value: string; parts: Item[] }
export function money(n: number) { return `${n}` }
#- store.ts
import { defineStore } from "pinia"
import { ref } from "vue"
import type { Item } from "./types"
export const useCart = defineStore("cart", () => {
  const items = ref<Item[]>([])
  function clear() {}
  return { items, clear }
})
export const useUser = defineStore("user", {
  state: () => ({ name: "" }),
  getters: { initial: (state) => state.name[0] },
  // ^ references state.name
  actions: { leave() {} },
})
#- ItemRow.vue
<script setup lang="ts">
import type { Item } from "./types"
defineProps<{ lineItem: Item; dense?: boolean }>()
const emit = defineEmits<{ (e: "remove-item", id: number): void }>()
const amount = defineModel<number>()
defineExpose({ focus })
function focus() { emit("remove-item", 1) }
// ^ references emits.remove-item
</script>
<template>{{ lineItem.price }}<slot name="part" :first-part="lineItem.parts[0]" /></template>
// ^ references props.lineItem, types.ts::Item.price, types.ts::Item.parts
"""


def test_script_setup_with_scopes_refs_props_and_stores(check):
    check(
        SHOP
        + """
#- Cart.vue
<template>
  <!-- {{ money(1) }} -->
  // ^ nothing
  <item-row
  // ^ calls ItemRow.vue
    :key="item.price"
    // ^ references types.ts::Item.price
    v-for="(item, total) in cart.items"
    // ^ references cart, store.ts::useCart.items
    :line-item="item" dense class="row"
    // ^ references ItemRow.vue::props.lineItem, ItemRow.vue::props.dense
    v-model="total"
    // ^ references ItemRow.vue::amount
    @remove-item="cart.clear(); row?.focus()"
    // ^ calls store.ts::useCart.clear, ItemRow.vue::focus
    #default="{ money }"
  >
    <b v-for="item in item.parts" v-focus>{{ money }} {{ item.price }}</b>
    // ^ references vFocus, types.ts::Item.parts, types.ts::Item.price
  </item-row>
  <p :title="money(
  // ^ calls types.ts::money
    total &amp;&amp; first.value)" v-focus />
    // ^ references total, first, vFocus, types.ts::Item.value
  <ItemRow><template #part="{ firstPart }">{{ firstPart.price }}</template></ItemRow>
  // ^ likely references types.ts::Item.price
  <i v-for="part in parts"><b v-if="part.type === 'b'">
    {{ part.size }}</b></i>
    // ^ references Part.size#2
  <header v-pre>{{ money(2) }}</header>
  // ^ nothing
  <button @click="user.leave">{{ initial }}</button>
  // ^ references user, initial, store.ts::actions.leave
</template>
<script setup lang="ts">
import { computed, ref } from "vue"
import { storeToRefs } from "pinia"
import ItemRow from "./ItemRow.vue"
import Header from "./ItemRow.vue"
import { useCart, useUser } from "./store"
import { money, type Item } from "./types"
const cart = useCart(), user = useUser(), first = ref<Item>(), total = computed(() => 1)
const row = ref<InstanceType<typeof ItemRow>>()
const { initial } = storeToRefs(user)
// ^ references user, store.ts::getters.initial
type Part = { type: "a"; size: 1 } | { type: "b"; size: 2 }
const parts: Part[] = []
const vFocus = { mounted() {} }
</script>
<style>p { width: v-bind(total) }</style>
// ^ references total
"""
    )


def test_options_with_mixins_filters_and_globals(check):
    check(
        SHOP
        + """
#- paging.js
export default { props: ["page-size"], data: () => ({ page: 1 }), methods: { next() { this.page++ }, reset() {} } }
// ^ references data.page
#- main.js
import Vue from "vue"
import Row from "./ItemRow.vue"
import { money } from "./types"
Vue.component("GlobalRow", Row)
Vue.filter("money", money)
Vue.prototype.$format = money
#- List.vue
<template>
  <lazy-list :page-size="page" @done="next()" />
  // ^ calls List.vue, paging.js::methods.next
  // ^ references paging.js::props.page-size, paging.js::data.page, emits.done
  <global-row @click="reset()">{{ title | money }} {{ $format(count) }}</global-row>
  // ^ calls ItemRow.vue, methods.reset, types.ts::money
  // ^ references computed.title, types.ts::money, store.ts::state.name
  <td slot-scope="{ title }" @click="leave">{{ title }} {{ hidden }}</td>
  // ^ references store.ts::actions.leave
</template>
<script>
import { mapActions, mapState } from "pinia"
import paging from "./paging"
import { useUser } from "./store"
const hidden = () => {}
export default {
  components: { LazyList: () => import("./List.vue") },
  mixins: [paging],
  emits: ["done"],
  computed: { ...mapState(useUser, { count: "name" }), title() { return this.page } },
  watch: { title: { handler() { this.reset() } } },
  // ^ calls methods.reset
  // ^ references computed.title
  methods: { ...mapActions(useUser, ["leave"]), reset() { this.next(); this.$emit("done") } },
  // ^ calls paging.js::methods.next
}
</script>
#- Counter.vue
<template><b @click="add()">{{ count }} {{ secret }}</b></template>
// ^ likely calls setup.add
// ^ likely references setup.count
<script>
export default defineComponent({
  props: { step: Number },
  setup(props) {
    const count = ref(0), secret = 1
    const add = () => props.step
    // ^ references props.step
    return { count, add }
  },
})
</script>
"""
    )


def test_vuex_names_lead_to_their_module(check):
    check("""
#- store/cart.js
const mutations = { SET() {} }
const actions = { clear({ commit }) { commit("SET") } }
// ^ likely references mutations.SET
export default { namespaced: true, mutations, actions, getters: { total: (state) => 1 } }
#- store/user-list/actions.js
export default { clear() {} }
#- store/user-list/mutations.js
export default { SET() {} }
#- Cart.vue
<template><b @click="clear()">{{ total }}</b></template>
// ^ likely references store/cart.js::actions.clear, store/cart.js::getters.total
<script>
export default {
  computed: mapGetters(["total"]),
  methods: { ...mapActions("cart", ["clear"]) },
  mounted() { this.form = { ...this.form }; this.$store.dispatch("userList/clear", this.form.url) },
  // ^ likely references store/user-list/actions.js::clear
  created() { this.$store.commit("SET") },
  // ^ references
}
</script>
""")


NUXT = """
#- package.json
{"devDependencies": {"nuxt": "4"}}
#- app/components/base/BaseButton.vue
<script setup>defineProps({ label: String })</script>
#- app/components/shop/(parts)/cart/index.client.vue
<template><b /></template>
#- app/composables/cart.ts
export function useCart() { return { clear() {} } }
#- app/composables/deep/tax.ts
export function useTax() {}
#- app/utils/format-price.ts
export default function () {}
#- server/utils/db.ts
export function query() {}
#- server/api/cart.ts
export default defineEventHandler(() => { query(); useCart() })
// ^ calls server/utils/db.ts::query
// ^ possibly calls app/composables/cart.ts::useCart
#- app/app.vue
<template>
  <BaseButton label="a" @click="useCart().clear()" />
  // ^ calls app/components/base/BaseButton.vue, app/composables/cart.ts::useCart
  // ^ likely calls app/composables/cart.ts::useCart.clear
  // ^ references app/components/base/BaseButton.vue::props.label
  <Button /><lazy-shop-cart />{{ formatPrice(useTax, query) }}
  // ^ calls app/components/shop/(parts)/cart/index.client.vue, app/utils/format-price.ts::default
  // ^ references
</template>
#- admin/package.json
{}
#- admin/vite.config.ts
import Components from "unplugin-vue-components/vite"
import AutoImport from "unplugin-auto-import/vite"
export default { plugins: [Components(), AutoImport({ dirs: ["./src/hooks/**"] })] }
#- admin/src/components/forms/DatePicker.vue
<template><i /></template>
#- admin/src/hooks/time/now.ts
export const now = () => 1
#- admin/src/App.vue
<template><date-picker /><BaseButton />{{ now(useCart) }}</template>
// ^ references
// ^ calls admin/src/components/forms/DatePicker.vue, admin/src/hooks/time/now.ts::now
"""


def test_automatic_imports_stay_in_their_application(check):
    check(NUXT)


def test_new_settings_components_and_exports_reach_unchanged_templates(project):
    project.load(NUXT).update()
    settings = '{ imports: { dirs: ["composables/**"] }, components: [{ path: "~/ui", pathPrefix: false }] }'
    for path, text in [
        ("app/ui/forms/Button.vue", "<template><b /></template>"),
        ("nuxt.config.ts", f"export default defineNuxtConfig({settings})"),
        ("app/utils/more.ts", "export const query = () => 1"),
    ]:
        project.write(path, text)
        project.update()
    used = {(row["source"], row["target"]) for row in project.dump() if row["type"] == "edge"}
    for target in ("app/ui/forms/Button.vue", "app/composables/deep/tax.ts::useTax", "app/utils/more.ts::query"):
        assert ("app/app.vue", target) in used
    assert project.callers("app/components/base/BaseButton.vue") == []
    assert project.dump() == project.rebuilt().dump()


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("A.vue", '<template>\n<p :a="f(" v-for="x in"><template v-if="a">\n{{ g() }}\n</template>'),
        ("A.svelte", "<p a={f(}>{#each xs as [x}\n{#if a}\n{g()}\n"),
    ],
)
def test_half_typed_markup_keeps_its_other_uses_and_the_script(project, path, markup):
    project.write(path, f"{markup}\n<script setup>\nconst n = 1\nfunction g() {{}}\n</script>\n")
    assert {f"{path}::n", f"{path}::g"} <= set(project.symbols())
    assert project.callers(f"{path}::g") == [path]


@pytest.mark.parametrize("path", ["A.vue", "A.svelte"])
def test_mangled_components_are_read(path):
    source = """<script setup>let {a, b} = $props(); $: c = a;
export default {props: ['a'], data() {return {b}}}</script>
<template><A :b="c" @d="e" #f="{g}" v-for="h in i">{{ j | k }}</A></template>
{#each a as {b}, i (b)}<C {b} let:x use:y />{:else}{#snippet s(t)}{`${t}`}{/snippet}{/each}
{#await p}{:then q}{/await}"""
    language, rng = language_of(path), random.Random(0)
    for _ in range(150):
        start = rng.randrange(len(source))
        text = source[:start] + rng.choice(["", "{", "}", '"', "<", "é"]) + source[start + rng.randrange(40) :]
        assert language.extract(path, text).definitions[0].end_line == text.count("\n") + (not text.endswith("\n"))


def test_template_refs_named_watchers_and_built_in_tags(check):
    check("""
#- Form.vue
<script setup>
function reset() {}
defineExpose({ reset })
</script>
#- Transition.vue
<template><Transition /></template>
// ^ nothing
#- Setup.vue
<script setup>
import { ref, useTemplateRef } from "vue"
import Form from "./Form.vue"
const first = ref(null), panel = ref(), second = useTemplateRef("second")
first.value.reset()
// ^ calls Form.vue::reset
second.value.reset()
// ^ calls Form.vue::reset
</script>
<template>
  <div ref="panel" />
  // ^ references panel
  <Form ref="first" /><Form ref="second" />
  // ^ references first
</template>
#- Options.vue
<template>
  <Form
    ref="form" />
    // ^ nothing
</template>
<script>
import Form from "./Form.vue"
export default {
  components: { Form },
  data: () => ({ form: {} }),
  watch: {
    form: "clear",
    // ^ references data.form, methods.clear
    "form.id": { handler: "clear" },
    // ^ references data.form, methods.clear
  },
  methods: { clear() { this.$refs.form.reset() } },
  // ^ calls Form.vue::reset
}
</script>
""")
