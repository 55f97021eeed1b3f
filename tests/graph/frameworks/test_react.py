from users_api import USERS_API


def test_hook_returns_the_functions_that_send_requests(wire):
    fixture = """
#- web/useApi.ts
import { useCallback, useMemo } from "react"
export function useApi() {
  const base = useMemo(() => "/api", [])
  const fullUrl = (url) => (url.startsWith("http") ? url : base + url)
  return { add: useCallback((url) => fetch(fullUrl(url), { method: "POST" }), []) }
}
#- web/Signup.tsx
import { useApi } from "./useApi"
export function Signup() { const { add } = useApi(); add("/users") }
"""
    assert wire(USERS_API + fixture).requests() == ["web/Signup.tsx::Signup -> POST /api/users"]
