from users_api import USERS_API


def test_instances_and_config_objects(wire):
    fixture = """
#- web/client.ts
import axios from "axios"
export const api = axios.create({ baseURL: "/api/" })
export const github = axios.create({ baseURL: "https://api.github.com" })
export default axios.create({ baseURL: `${process.env.HOST}/api` })
#- web/users.ts
import axios, { AxiosInstance } from "axios"
import remote, { api, github } from "./client"
export const list = () => api.get("users")
export const create = (user) => api({ url: "/users", method: "post", data: user })
export const remove = (id) => axios.delete(`/users/${id}`, { baseURL: "/api" })
export const plain = () => axios("/api/users")
export const fromHost = () => remote.request({ url: "/users" })
export const elsewhere = () => github.get("/api/users")
export class Users {
  private http = axios.create({ baseURL: "/api" })
  add() { return this.http.post("/users", {}) }
}
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/users.ts::Users.add -> POST /api/users",
        "web/users.ts::create -> POST /api/users",
        "web/users.ts::fromHost -> GET /api/users (likely)",
        "web/users.ts::list -> GET /api/users",
        "web/users.ts::plain -> GET /api/users",
        "web/users.ts::remove -> DELETE /api/users/<int:id>",
    ]
