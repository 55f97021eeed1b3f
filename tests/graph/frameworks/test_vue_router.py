def test_route_records_and_links(wire):
    app = wire("""
#- Shell.vue
<template><router-link :to="{ name: 'user' }" /><a @click="$router.push('/old')" /></template>
#- Home.vue
<script>export default { mounted() { this.$router.push({ path: "/users/7/posts" }) }, methods: { idle() {} } }</script>
#- User.vue
<script setup>
import { useRouter } from "vue-router"
const router = useRouter()
const leave = () => router.replace({ name: "shell" })
</script>
#- routes.js
import Home from "./Home.vue"
function signedIn() {}
export default [
  { path: "/", name: "shell", component: () => import("./Shell.vue"), children: [
    { path: "", name: "home", component: Home, alias: "/start" },
    { path: "users/:id(\\\\d+)", beforeEnter: [signedIn], children: [
      { path: ":tab?", name: "user", component: () => import("./User.vue") },
    ] },
  ] },
  { path: "/old", redirect: "/" },
]
#- router.js
import { createRouter } from "vue-router"
import routes from "./routes"
export const router = createRouter({ routes: [...routes] })
router.addRoute({ path: "/:rest(.*)*", components: { default: () => import("./Home.vue") } })
""")
    assert app.routes(names=True, steps=True) == [
        "GET / -> Home.vue named home after Shell",
        "GET /:rest(.*)* -> Home.vue",
        "GET /old -> ?",
        "GET /start -> Home.vue after Shell",
        "GET /users/:id(\\d+)/:tab? -> User.vue named user after Shell, signedIn",
    ]
    assert app.requests() == [
        "Home.vue::mounted -> GET /users/:id(\\d+)/:tab?",
        "Shell.vue -> GET /old",
        "Shell.vue -> GET /users/:id(\\d+)/:tab?",
        "User.vue::leave -> GET /",
    ]
    assert app.entry_points() == ["Home.vue::mounted: Vue"]


def test_nuxt_pages_and_server_routes(wire):
    app = wire("""
#- nuxt.config.ts
export default defineNuxtConfig({})
#- app/middleware/auth.ts
export default defineNuxtRouteMiddleware(() => navigateTo("/"))
#- app/pages/index.vue
<template><NuxtLink :to="{ name: 'users-id' }" /></template>
#- app/pages/users.vue
<template><NuxtPage /></template>
#- app/pages/users/index.vue
<script setup>const { data } = await useFetch("/api/users")</script>
#- app/pages/users/[id].vue
<script setup>
definePageMeta({ middleware: ["auth"] })
const save = () => $fetch(`/api/users/${id}`, { method: "PUT" })
</script>
#- app/pages/(help)/docs/[...slug].vue
<script setup>definePageMeta({ name: "manual" })</script>
#- app/components/pages/Card.vue
<template><b /></template>
#- server/api/users/index.ts
export default defineEventHandler(() => [])
#- server/api/users/[id].put.ts
function update() {}
export default defineEventHandler(update)
#- server/routes/feed.xml.get.ts
export default defineEventHandler(() => "")
#- server/utils/db.ts
export default function () {}
""")
    assert app.routes(names=True, steps=True) == [
        "* /api/users -> server/api/users/index.ts",
        "GET / -> app/pages/index.vue named index",
        "GET /docs/[...slug] -> app/pages/(help)/docs/[...slug].vue named manual",
        "GET /feed.xml -> server/routes/feed.xml.get.ts",
        "GET /users -> app/pages/users/index.vue named users",
        "GET /users/[id] -> app/pages/users/[id].vue named users-id after auth",
        "PUT /api/users/[id] -> server/api/users/[id].put.ts::update",
    ]
    assert app.requests() == [
        "app/middleware/auth.ts -> GET /",
        "app/pages/index.vue -> GET /users/[id]",
        "app/pages/users/[id].vue::save -> PUT /api/users/[id]",
        "app/pages/users/index.vue -> * /api/users",
    ]
    assert app.entry_points() == ["app/middleware/auth.ts: Nuxt"]
