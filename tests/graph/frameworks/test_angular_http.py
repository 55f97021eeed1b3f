from users_api import USERS_API


def test_client_is_injected_by_the_constructor_or_by_a_call(wire):
    fixture = """
#- web/users.service.ts
import { inject } from "@angular/core"
import { HttpClient } from "@angular/common/http"
export class Users {
  private url = "/api/users"
  constructor(private http: HttpClient) {}
  list() { return this.http.get<User[]>(this.url) }
  remove(id: number) { return this.http.request("delete", `${this.url}/${id}`) }
}
export class Signup {
  private readonly http = inject(HttpClient)
  create() { return this.http.post("users", {}) }
  elsewhere() { return this.http.get("https://github.com/api/users") }
}
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/users.service.ts::Signup.create -> POST /api/users (likely)",
        "web/users.service.ts::Users.list -> GET /api/users (likely)",
        "web/users.service.ts::Users.remove -> DELETE /api/users/<int:id> (likely)",
    ]
