def test_configured_routes_lead_to_their_modules(wire):
    app = wire("""
#- app/routes.ts
import { index, layout, prefix, route } from "@react-router/dev/routes"
export default [
  index("./home.tsx"),
  layout("./auth.tsx", [route("login", "./login.tsx")]),
  ...prefix("api", [route("/health", "health.ts"), ...prefix("v1", [index("health.ts")])]),
] satisfies RouteConfig
#- app/home.tsx
export default function Home() {}
#- app/auth.tsx
export default function AuthLayout() {}
#- app/login.tsx
export async function action() {}
export default function Login() {}
#- app/health.ts
export function loader() {}
""")
    assert app.routes(steps=True) == [
        "GET / -> app/home.tsx::Home",
        "GET /api/health -> app/health.ts::loader",
        "GET /api/v1 -> app/health.ts::loader",
        "GET /login -> app/login.tsx::Login after AuthLayout",
        "POST /login -> app/login.tsx::action after AuthLayout",
    ]


def test_file_names_declare_routes(wire):
    app = wire("""
#- package.json
{"dependencies": {"@react-router/fs-routes": "7"}}
#- app/routes/_index.tsx
export default function Home() {}
#- app/routes/_auth.tsx
export default function Layout() {}
#- app/routes/_auth.($lang).login/route.tsx
export default function Login() {}
#- app/routes/_auth.($lang).login/Button.tsx
export default function Button() {}
#- app/routes/notes.tsx
export default function Notes() {}
#- app/routes/notes._index.tsx
export default function AllNotes() {}
#- app/routes/notes_.$id.$.tsx
export const action = () => {}
#- app/routes/sitemap[.]xml.ts
export const loader = () => {}
""")
    assert app.routes() == [
        "GET / -> app/routes/_index.tsx::Home",
        "GET /:lang?/login -> app/routes/_auth.($lang).login/route.tsx::Login",
        "GET /notes -> app/routes/notes._index.tsx::AllNotes",
        "GET /sitemap.xml -> app/routes/sitemap[.]xml.ts::loader",
        "POST /notes/:id/* -> app/routes/notes_.$id.$.tsx::action",
    ]
