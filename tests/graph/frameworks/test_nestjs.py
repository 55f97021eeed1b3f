APPLICATION = """
#- src/main.ts
import { NestFactory } from "@nestjs/core";
import { AppModule } from "./app.module";
import { configure } from "./configure";
export async function create() {
  const app = await NestFactory.create(AppModule);
  configure(app);
  return app;
}
#- src/configure.ts
import { INestApplication, RequestMethod, ValidationPipe, VersioningType } from "@nestjs/common";
export function configure(app: INestApplication) {
  app.setGlobalPrefix("api", { exclude: [{ path: "health", method: RequestMethod.GET }, "pages/(.*)"] });
  app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
  app.useGlobalPipes(new ValidationPipe());
}
#- src/app.module.ts
import { Module } from "@nestjs/common";
import { APP_GUARD, RouterModule } from "@nestjs/core";
import { CatsController, JobsController, TagsController } from "./cats.controller";
import { SessionGuard } from "./guards";
import { PagesController } from "./pages.controller";
@Module({ controllers: [JobsController] })
class JobsModule {}
@Module({
  imports: [JobsModule, RouterModule.register([{ path: "admin", children: [{ path: "ops", module: JobsModule }] }])],
  controllers: [CatsController, PagesController, TagsController],
  providers: [{ provide: APP_GUARD, useClass: SessionGuard }],
})
export class AppModule {}
#- src/guards.ts
export class SessionGuard { canActivate() { return true; } }
export class OwnerGuard { canActivate() { return true; } }
#- src/crud.controller.ts
import { Get } from "@nestjs/common";
export abstract class CrudController {
  @Get("count")
  count() {}
}
#- src/cats.controller.ts
import { All, Controller, Delete, Get, Param, Post, UseGuards, Version } from "@nestjs/common";
import { CrudController } from "./crud.controller";
import { OwnerGuard } from "./guards";
@Controller(["cats", "/kittens/"])
export class CatsController {
  @Get()
  list() {}
  @Version(["2", "3"])
  @UseGuards(OwnerGuard)
  @Delete(":id")
  remove(@Param("id") id: string) {}
  helper() {}
}
@Controller({ path: "jobs", version: "2" })
export class JobsController {
  @All("run")
  run() {}
}
@Controller("tags")
export class TagsController extends CrudController {}
#- src/pages.controller.ts
import { Controller, Get, Redirect, Render, VERSION_NEUTRAL } from "@nestjs/common";
@Controller({ version: VERSION_NEUTRAL })
export class PagesController {
  @Get("health")
  @Redirect("/pages/about")
  health() {}
  @Get("pages/about")
  @Render("about")
  about() {}
}
#- views/about.hbs
<p>About</p>
"""


def test_prefixes_versions_modules_and_guards(wire):
    app, cats, steps = wire(APPLICATION), "src/cats.controller.ts::CatsController", "after SessionGuard"
    assert app.routes(steps=True) == [
        f"* /api/v2/admin/ops/jobs/run -> src/cats.controller.ts::JobsController.run {steps}, ValidationPipe",
        f"DELETE /api/v2/cats/:id -> {cats}.remove {steps}, ValidationPipe, OwnerGuard",
        f"DELETE /api/v2/kittens/:id -> {cats}.remove {steps}, ValidationPipe, OwnerGuard",
        f"DELETE /api/v3/cats/:id -> {cats}.remove {steps}, ValidationPipe, OwnerGuard",
        f"DELETE /api/v3/kittens/:id -> {cats}.remove {steps}, ValidationPipe, OwnerGuard",
        f"GET /api/v1/cats -> {cats}.list {steps}, ValidationPipe",
        f"GET /api/v1/kittens -> {cats}.list {steps}, ValidationPipe",
        f"GET /api/v1/tags/count -> src/crud.controller.ts::CrudController.count {steps}, ValidationPipe",
        f"GET /health -> src/pages.controller.ts::PagesController.health {steps}, ValidationPipe",
        f"GET /pages/about -> src/pages.controller.ts::PagesController.about {steps}, ValidationPipe",
    ]
    assert app.requests() == ["src/pages.controller.ts::PagesController.health -> GET /pages/about"]
    assert app.renders() == ["src/pages.controller.ts::PagesController.about -> views/about.hbs"]


def test_each_application_of_a_repository_has_its_own_settings(wire):
    controller = """
import { Controller, Get } from "@nestjs/common";
@Controller({ path: "status", version: "2" })
export class Status { @Get() read() {} }
"""
    app = wire(f"""
#- apps/shop/main.ts
import {{ NestFactory }} from "@nestjs/core";
import {{ ConfigService }} from "@nestjs/config";
NestFactory.create(Shop).then((app) => app.setGlobalPrefix(app.get(ConfigService).get("shop.prefix")));
#- apps/shop/status.ts{controller}
#- apps/mail/main.ts
import {{ NestFactory }} from "@nestjs/core";
import {{ VersioningType }} from "@nestjs/common";
const app = await NestFactory.create(Mail);
app.enableVersioning({{ type: VersioningType.HEADER, header: "Version" }});
#- apps/mail/status.ts{controller}
#- apps/mail/status.spec.ts
beforeAll(() => app.setGlobalPrefix("test"));
""")
    assert app.routes() == [
        "GET /status -> apps/mail/status.ts::Status.read",
        "GET /{?shop.prefix}/status -> apps/shop/status.ts::Status.read",
    ]


def test_decorators_of_the_projects_own(wire):
    app = wire("""
#- main.ts
import { NestFactory } from "@nestjs/core";
const app = await NestFactory.create(Shop);
app.setGlobalPrefix("api", { exclude: ["en{/*rest}"] });
#- decorators.ts
import { applyDecorators, Controller, SetMetadata, UseGuards } from "@nestjs/common";
export class RoleGuard {}
export function Auth(role: string) {
  return applyDecorators(SetMetadata("role", role), UseGuards(RoleGuard));
}
export const Admin = (name: string) => applyDecorators(Controller(prefixOf(name)));
#- controllers.ts
import { Controller, Get } from "@nestjs/common";
import { Admin, Auth } from "./decorators";
@Controller()
export class Pages {
  @Get("en/about") about() {}
  @Get("entries") @Auth("editor") entries() {}
}
@Admin("jobs")
export class Jobs { @Get("all") list() {} }
""")
    assert app.routes(steps=True) == [
        "GET /api/entries -> controllers.ts::Pages.entries after RoleGuard",
        "GET /api/{?}/all -> controllers.ts::Jobs.list",
        "GET /en/about -> controllers.ts::Pages.about",
    ]


def test_an_edited_global_prefix_updates_every_controller(wire):
    app = wire(APPLICATION)
    app.project.write("src/configure.ts", 'export function configure(app) { app.setGlobalPrefix("rest"); }\n')
    app.project.update()
    assert "GET /rest/cats -> src/cats.controller.ts::CatsController.list" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()
