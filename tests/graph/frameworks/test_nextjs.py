PACKAGE = """
#- site/package.json
{"dependencies": {"next": "15"}}
"""


def test_app_router(wire):
    fixture = """
#- site/src/middleware.ts
export function middleware(request) {}
export const config = { matcher: ["/shop/:path*", "/((?!api|docs|shop).+)"] }
#- site/src/app/layout.tsx
export default function Layout({ children }) { return children }
#- site/src/app/page.tsx
export default function Home() {}
#- site/src/app/(store)/shop/[id]/page.tsx
const Product = () => null
export default Product
#- site/src/app/docs/[[...slug]]/page.tsx
export { Docs as default } from "../../../Docs"
#- site/src/Docs.tsx
export function Docs() {}
#- site/src/app/_drafts/page.tsx
export default function Draft() {}
#- site/src/app/shop/Card.tsx
export default function Card() {}
#- site/src/app/sitemap.ts
export default function sitemap() {}
#- site/src/app/api/files/[...path]/route.ts
import { withUser } from "auth"
export async function GET() {}
export const PUT = withUser(async () => {})
function PATCH() {}
#- site/src/app/api/auth/route.ts
import NextAuth from "next-auth"
const handler = NextAuth({})
export { handler as GET, handler as POST }
#- other/package.json
{}
#- other/app/page.tsx
export default function NotNext() {}
"""
    assert wire(PACKAGE + fixture).routes(steps=True) == [
        "GET / -> site/src/app/page.tsx::Home",
        "GET /api/auth -> site/src/app/api/auth/route.ts::handler",
        "GET /api/files/[...path] -> site/src/app/api/files/[...path]/route.ts::GET",
        "GET /docs/[[...slug]] -> site/src/Docs.tsx::Docs",
        "GET /shop/[id] -> site/src/app/(store)/shop/[id]/page.tsx::Product after middleware",
        "GET /sitemap.xml -> site/src/app/sitemap.ts::sitemap after middleware",
        "POST /api/auth -> site/src/app/api/auth/route.ts::handler",
        "PUT /api/files/[...path] -> site/src/app/api/files/[...path]/route.ts::PUT",
    ]


def test_pages_router_and_links_follow_the_base_path(wire, project):
    fixture = """
#- site/next.config.js
const withMDX = require("@next/mdx")()
module.exports = withMDX({ basePath: "/v1" })
#- site/pages/_app.tsx
export default function App() {}
#- site/pages/index.tsx
export default function Home() {}
#- site/pages/posts/[id].tsx
export default function Post() {}
#- site/pages/[...rest].tsx
export default function Rest() {}
#- site/pages/api/posts/index.ts
export default function handler(req, res) {}
#- site/Menu.tsx
import Link from "next/link"
import { redirect, useRouter } from "next/navigation"
export function Menu({ id }) { return <Link href={{ pathname: "/posts/[id]", query: { id } }} /> }
export function Open({ id }) { const router = useRouter(); router.push(`/posts/${id}`) }
export function leave() { redirect("/") }
export function External() { return <Link href="https://example.org/posts/1" /> }
export const save = () => fetch("/v1/api/posts", { method: "POST" })
export const missing = () => fetch("/v1/api/gone")
"""
    app = wire(PACKAGE + fixture)
    assert app.routes() == [
        "* /v1/api/posts -> site/pages/api/posts/index.ts::handler",
        "GET /v1 -> site/pages/index.tsx::Home",
        "GET /v1/[...rest] -> site/pages/[...rest].tsx::Rest",
        "GET /v1/posts/[id] -> site/pages/posts/[id].tsx::Post",
    ]
    assert app.requests() == [
        "site/Menu.tsx::Menu -> GET /v1/posts/[id]",
        "site/Menu.tsx::Open -> GET /v1/posts/[id]",
        "site/Menu.tsx::leave -> GET /v1",
        "site/Menu.tsx::save -> * /v1/api/posts",
    ]
    project.write("site/next.config.js", "module.exports = {}")
    project.write("site/middleware.ts", "export default function guard() {}")
    project.update()
    assert "GET /posts/[id] -> site/pages/posts/[id].tsx::Post after middleware" in app.routes(steps=True)
    assert project.dump() == project.rebuilt().dump()
    project.write("site/package.json", "{}")
    (project.root / "site/next.config.js").unlink()
    project.update()
    assert app.routes() == []
