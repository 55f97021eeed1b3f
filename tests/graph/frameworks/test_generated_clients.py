from users_api import USERS_API


def test_operation_of_each_generator_reaches_its_route(wire):
    fixture = """
#- hey/client.gen.ts
const send = (method) => (options) => run({ ...options, method })
export const client = { delete: send("DELETE") }
#- hey/sdk.gen.ts
import { client } from "./client.gen"
export const remove = (options) => (options?.client ?? client).delete({ url: "/api/users/{user_id}", ...options })
#- codegen/request.ts
export const request = (config, options) => new CancelablePromise(config, options)
#- codegen/UsersService.ts
import { request as __request } from "./request"
export class UsersService {
  public static create(body) { return __request(OpenAPI, { method: "POST", url: "/api/users", body }) }
}
#- fetch/UsersApi.ts
class BaseAPI { protected async request(context) {} }
export class UsersApi extends BaseAPI {
  async removeRaw(parameters) {
    const path = `/users/{id}`.replace(`{${"id"}}`, encodeURIComponent(String(parameters.id)))
    return await this.request({ path, method: "DELETE" })
  }
}
#- axios/api.ts
export const UsersApiAxiosParamCreator = function (configuration) {
  return {
    list: async (options = {}) => {
      const localVarPath = `/users`
      const localVarUrlObj = new URL(localVarPath, DUMMY_BASE_URL)
      const localVarRequestOptions = { method: "GET", ...baseOptions, ...options }
      return { url: toPathString(localVarUrlObj), options: localVarRequestOptions }
    },
  }
}
#- typed/users.ts
import createClient from "openapi-fetch"
import createQueries from "openapi-react-query"
const client = createClient<paths>({ baseUrl: "/api" })
const $api = createQueries(client)
export const remove = (id) => client.DELETE("/users/{id}", { params: { path: { id } } })
export const useUsers = () => $api.useQuery("get", "/users")
#- other/github.ts
import https from "node:https"
export const list = () => https.request({ hostname: "github.com", path: "/api/users", method: "GET" })
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "axios/api.ts::UsersApiAxiosParamCreator.list -> GET /api/users (likely)",
        "codegen/UsersService.ts::UsersService.create -> POST /api/users (likely)",
        "fetch/UsersApi.ts::UsersApi.removeRaw -> DELETE /api/users/<int:id> (likely)",
        "hey/sdk.gen.ts::remove -> DELETE /api/users/<int:id> (likely)",
        "typed/users.ts::remove -> DELETE /api/users/<int:id>",
        "typed/users.ts::useUsers -> GET /api/users",
    ]
