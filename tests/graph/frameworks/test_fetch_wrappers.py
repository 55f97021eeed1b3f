from users_api import USERS_API


def test_each_client_adds_its_own_kind_of_base(wire):
    fixture = """
#- web/users.ts
import ky from "ky"
import got from "got"
import useSWR from "swr"
import superagent from "superagent"
import { ofetch } from "ofetch"
const api = ky.create({ prefixUrl: "/api" }).extend({ retry: 0 })
const fetchApi = ofetch.create({ baseURL: "/api" })
const github = got.extend({ prefixUrl: "https://api.github.com" })
export const withKy = () => api.post("users").json()
export const kyItself = (id) => api(`users/${id}`, { method: "delete" })
export const withOfetch = () => fetchApi("/users")
export const withNuxt = () => $fetch("/api/users", { method: "POST" })
export const withAgent = () => superagent.get("/api/users")
export const useUsers = (ready) => useSWR(ready ? ["/api/users", 1] : null, load)
export const useKey = () => useSWR("users", load)
export const elsewhere = () => github.get("api/users")
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/users.ts::kyItself -> DELETE /api/users/<int:id>",
        "web/users.ts::useUsers -> GET /api/users (likely)",
        "web/users.ts::withAgent -> GET /api/users",
        "web/users.ts::withKy -> POST /api/users",
        "web/users.ts::withNuxt -> POST /api/users",
        "web/users.ts::withOfetch -> GET /api/users",
    ]
