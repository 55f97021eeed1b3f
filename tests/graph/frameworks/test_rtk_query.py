from users_api import USERS_API


def test_endpoints_and_their_hooks_send_requests(wire):
    fixture = """
#- web/api.ts
import { createApi, fetchBaseQuery } from "@reduxjs/toolkit/query/react"
export const api = createApi({
  baseQuery: fetchBaseQuery({ baseUrl: "/api" }),
  endpoints: (build) => ({ getUsers: build.query({ query: () => "users" }) }),
})
#- web/users.ts
import { api } from "./api"
export const usersApi = api.injectEndpoints({
  endpoints: (build) => ({
    removeUser: build.mutation({ query(id) { return { url: `users/${id}`, method: "DELETE" } } }),
  }),
})
export const { useRemoveUserMutation } = usersApi
#- web/Users.tsx
import { api } from "./api"
import { useRemoveUserMutation } from "./users"
export function Users() { const { data } = api.useGetUsersQuery() }
export function Remove() { const [remove] = useRemoveUserMutation() }
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/Users.tsx::Remove -> DELETE /api/users/<int:id>",
        "web/Users.tsx::Users -> GET /api/users",
        "web/api.ts::api -> GET /api/users",
        "web/users.ts::usersApi -> DELETE /api/users/<int:id>",
    ]
