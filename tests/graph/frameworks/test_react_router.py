PAGES = """
#- pages.tsx
export function Shell() {}
export function Guard({ children }) { return children }
export function Home() {}
export function Users() {}
export function User() {}
export function Missing() {}
export function loadUser() {}
export function saveUser() {}
#- Settings.tsx
export default function Settings() {}
"""


def test_route_elements_nest_and_continue_in_components(wire):
    fixture = """
#- App.tsx
import { lazy, Suspense } from "react"
import { Route, Routes } from "react-router-dom"
import { Guard, Home, Missing, Shell, User, Users } from "./pages"
const Settings = lazy(() => import("./Settings"))
function Admin() { return <div><Routes><Route path="/users" element={<Users />} /></Routes></div> }
export function App() {
  return (
    <Routes>
      <Route path="/" element={<Shell />}>
        <Route index element={<Home />} />
        <Route path="users">
          <Route path=":id" element={<Guard><User /></Guard>} />
          <Route path="/users/all" Component={Users} />
        </Route>
      </Route>
      <Route element={<Guard />}>
        <Route path="/en?/settings" element={<Suspense><Settings /></Suspense>} />
      </Route>
      <Route path="admin/*" element={<Admin />} />
      <Route path="*" element={<Missing />} />
    </Routes>
  )
}
#- Menu.tsx
import { Link, useNavigate } from "react-router-dom"
export const Menu = ({ id }) => <Link to={`/users/${id}`} />
export const Relative = () => <Link to="settings" />
export function Back() { const navigate = useNavigate(); navigate("/settings"); navigate(-1) }
export const load = () => fetch("/api/unknown")
"""
    app = wire(PAGES + fixture)
    assert app.routes(steps=True) == [
        "GET / -> pages.tsx::Home after Shell",
        "GET /* -> pages.tsx::Missing",
        "GET /admin/* -> App.tsx::Admin",
        "GET /admin/users -> pages.tsx::Users",
        "GET /en?/settings -> Settings.tsx::Settings after Guard",
        "GET /users/:id -> pages.tsx::User after Shell, Guard",
        "GET /users/all -> pages.tsx::Users after Shell",
    ]
    assert app.requests() == ["Menu.tsx::Back -> GET /en?/settings", "Menu.tsx::Menu -> GET /users/:id"]


def test_route_objects_follow_an_edit_of_a_constant(wire, project):
    fixture = """
#- paths.ts
export const paths = { users: "users" }
#- routes.tsx
import { paths } from "./paths"
import { loadUser, saveUser, User, Users } from "./pages"
export const userRoutes = [
  { path: paths.users, children: [
    { index: true, element: <Users /> },
    { path: ":id", Component: User, loader: loadUser, action: saveUser },
  ] },
]
#- router.tsx
import { createBrowserRouter, Form } from "react-router"
import { userRoutes } from "./routes"
export const router = createBrowserRouter([
  { path: "/app", children: [...userRoutes, { path: "settings", lazy: () => import("./Settings").then(convert) }] },
])
export const Edit = ({ id }) => <Form method="post" action={`/app/users/${id}`} />
"""
    app = wire(PAGES + fixture)
    assert app.routes() == [
        "GET /app/settings -> Settings.tsx::Settings",
        "GET /app/users -> pages.tsx::Users",
        "GET /app/users/:id -> pages.tsx::User",
        "POST /app/users/:id -> pages.tsx::saveUser",
    ]
    assert app.requests() == ["router.tsx::Edit -> POST /app/users/:id"]
    project.write("paths.ts", 'export const paths = { users: "people" }')
    project.update()
    assert "GET /app/people -> pages.tsx::Users" in app.routes()
    assert project.dump() == project.rebuilt().dump()


def test_version_5_with_a_wrapper_and_a_table(wire):
    fixture = """
#- App.jsx
import { Route, Switch, useHistory } from "react-router-dom"
import { Home, Missing, User, Users } from "./pages"
const PrivateRoute = ({ component: Page, ...rest }) => <Route {...rest} render={() => <Page />} />
const table = [{ path: "/a", page: Home }, { path: "/b", page: Missing }]
export const App = () => (
  <Switch>
    <Route path={["/", "/home"]}><Home /></Route>
    <Route path="/users/:id(\\\\d+)" render={(props) => <User {...props} />} />
    <PrivateRoute path="/users" component={Users} />
    {table.map((route) => <Route path={route.path} component={route.page} />)}
  </Switch>
)
export function Open() { useHistory().push("/users/7") }
"""
    app = wire(PAGES + fixture)
    assert app.routes() == [
        "GET / -> pages.tsx::Home",
        "GET /a -> pages.tsx::Home",
        "GET /b -> pages.tsx::Missing",
        "GET /home -> pages.tsx::Home",
        "GET /users -> pages.tsx::Users",
        "GET /users/:id(\\d+) -> pages.tsx::User",
    ]
    assert app.requests() == ["App.jsx::Open -> GET /users/:id(\\d+)"]
