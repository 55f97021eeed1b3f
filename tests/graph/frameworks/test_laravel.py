BOOTSTRAP = r"""
#- bootstrap/app.php
<?php
return Illuminate\Foundation\Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php')
    ->withMiddleware(function (Illuminate\Foundation\Configuration\Middleware $middleware) {
        $middleware->alias(['paid' => App\Http\Middleware\Paid::class]);
    });
"""
BOOKS = r"""
#- app/Http/Controllers/Books.php
<?php
namespace App\Http\Controllers;
class Books {
    function index() {} function store() {} function show() {} function update() {} function destroy() {}
    function __invoke() {}
}
"""


def routes_of(app, **options):
    return [line.replace("app/Http/Controllers/Books.php::", "") for line in app.routes(**options)]


def test_groups_give_their_routes_a_prefix_a_name_middleware_and_a_controller(wire):
    app = wire(
        BOOTSTRAP
        + BOOKS
        + r"""
#- app/Http/Middleware/Paid.php
<?php
namespace App\Http\Middleware;
class Paid { function handle() {} }
#- routes/api.php
<?php
foreach (['old' => 'index', 'new' => 'show'] as $path => $action) {
    Route::match(['get', 'post'], "v1/$path", "App\Http\Controllers\Books@{$action}");
}
#- routes/admin.php
<?php
Route::any('/', ['uses' => 'Books@index', 'as' => 'home']);
#- routes/web.php
<?php
use App\Http\Controllers\Books;
use Illuminate\Support\Facades\{Cache, Route};
Route::prefix('shop')->name('shop.')->middleware(['auth', 'paid:gold'])->group(function () {
    Route::get('/books/{book:slug}/{page?}', [Books::class, 'show'])->name('books.')->name('show');
    Route::controller(Books::class)->group(fn () => Route::post('books', 'store')->can('create'));
    Route::group(['prefix' => '/admin/', 'as' => 'admin.'], function () { require __DIR__ . '/admin.php'; });
});
Route::middleware(App\Http\Middleware\Paid::class)->get('about', Books::class);
Route::delete('all', Books::class . '@destroy');
Route::view('terms', 'terms');
Cache::get('/not-a-route', fn () => 1);
"""
    )
    assert routes_of(app, names=True, steps=True) == [
        "* /shop/admin -> Books.index named shop.admin.home after web, auth, paid:gold",
        "DELETE /all -> Books.destroy after web",
        "GET /about -> Books.__invoke after web, Paid",
        "GET /api/v1/new -> Books.show after api",
        "GET /api/v1/old -> Books.index after api",
        "GET /shop/books/{book:slug}/{page?} -> Books.show named shop.books.show after web, auth, paid:gold",
        "GET /terms -> ? after web",
        "POST /api/v1/new -> Books.show after api",
        "POST /api/v1/old -> Books.index after api",
        "POST /shop/books -> Books.store after web, auth, paid:gold, can:create",
    ]
    assert "routes/web.php:4 -> app/Http/Middleware/Paid.php::Paid.handle" in app.uses("Paid.handle")


def test_resources_are_expanded_as_the_router_does(wire):
    app = wire(
        BOOKS
        + r"""
#- routes/web.php
<?php
use App\Http\Controllers\Books;
Route::apiResource('shelves.book-copies', Books::class)->shallow()->except('destroy', 'store');
Route::resource('admin/categories', Books::class, ['only' => ['show', 'create']])
    ->parameters(['categories' => 'topic'])->names(['show' => 'topic']);
Route::singleton('profile', Books::class)->only(['index', 'show']);
"""
    )
    assert routes_of(app, names=True) == [
        "GET /admin/categories/create -> Books named categories.create",
        "GET /admin/categories/{topic} -> Books.show named topic",
        "GET /book-copies/{book_copy} -> Books.show named book-copies.show",
        "GET /profile -> Books.show named profile.show",
        "GET /shelves/{shelf}/book-copies -> Books.index named shelves.book-copies.index",
        "PATCH /book-copies/{book_copy} -> Books.update named book-copies.update",
        "PUT /book-copies/{book_copy} -> Books.update named book-copies.update",
    ]


def test_a_provider_mounts_files_and_an_update_equals_a_rebuild(wire):
    provider = r"""<?php
use Illuminate\Support\Facades\Route;
class RouteServiceProvider extends Illuminate\Foundation\Support\Providers\RouteServiceProvider {
    protected $prefix = 'v1';
    function boot() {
        $this->routes(function () {
            Route::prefix('api')->group(function () { $this->mapApi(); });
        });
    }
    function mapApi() { Route::prefix($this->prefix)->group(base_path('routes/api.php')); }
}
"""
    app = wire(f"{BOOKS}#- app/Routes.php\n{provider}#- routes/api.php\n<?php\nRoute::get('books', 'Books@index');\n")
    assert routes_of(app) == ["GET /api/v1/books -> Books.index"]
    app.project.write("app/Routes.php", provider.replace("'v1'", "'v2'"))
    app.project.write("app/Http/Controllers/Api/Books.php", r"<?php namespace App\Http\Controllers\Api; class Books {}")
    app.project.update()
    assert routes_of(app) == ["GET /api/v2/books -> app/Http/Controllers/Api/Books.php::Books"]
    assert app.project.dump() == app.project.rebuilt().dump()


def test_tests_links_and_forms_request_routes(wire):
    app = wire(
        BOOTSTRAP
        + BOOKS
        + r"""
#- routes/web.php
<?php
use App\Http\Controllers\Books;
Route::apiResource('books', Books::class);
Route::get('files/{path}', Books::class)->where('path', '.*');
#- app/Book.php
<?php
class Book { function url($end = '') { return url('/books/' . implode('/', [$this->id, trim($end, '/')])); } }
function leave() { return redirect()->route('books.index'); }
#- tests/BooksTest.php
<?php
class BooksTest extends Illuminate\Foundation\Testing\TestCase {
    function testShow(Book $book) { $this->actingAs($user)->putJson($book->url()); }
    function testStore() { $this->send('post', 'books'); }
    function testCache() { $this->cache->get('/books'); $this->cache()->get('/books'); }
    function testFile() { $this->get('files/a/b.txt'); }
    function send($method, $uri) { return $this->json($method, $uri); }
}
#- tests/PestTest.php
<?php
$this->delete(route('books.destroy', 1));
#- resources/views/edit.blade.php
<a href="{{ route('books.index') }}">All</a> {{-- route('books.store') --}}
<form method="POST" action="{{ url("/books/{$book->id}") }}">@csrf @method('PATCH')</form>
<form method="POST" action="/books/{{ $book->id }}">@method('DELETE')</form>
"""
    )
    assert [line for line in app.requests() if "possible" not in line] == [
        "app/Book.php::leave -> GET /books",
        "resources/views/edit.blade.php -> DELETE /books/{book}",
        "resources/views/edit.blade.php -> GET /books",
        "resources/views/edit.blade.php -> PATCH /books/{book}",
        "tests/BooksTest.php::BooksTest.testFile -> GET /files/{path}",
        "tests/BooksTest.php::BooksTest.testShow -> PUT /books/{book} (likely)",
        "tests/BooksTest.php::BooksTest.testStore -> POST /books",
        "tests/PestTest.php -> DELETE /books/{book}",
    ]


def test_facades_and_the_container_give_the_projects_objects(wire):
    app = wire(r"""
#- Services.php
<?php
use Illuminate\Support\Facades\Facade;
class Till { function ring() {} }
class TillFacade extends Facade { protected static function getFacadeAccessor(): string { return Till::class; } }
class Named extends Facade { protected static function getFacadeAccessor() { return 'till'; } }
class Provider { function register() { $this->app->singleton('till', fn () => new Till); } }
class User extends Illuminate\Foundation\Auth\User { function ring() {} }
#- use.php
<?php
TillFacade::ring();
Named::ring();
app(Till::class)->ring();
app('till')->ring();
app()->make(Till::class)->ring();
TillFacade::shouldReceive('ring');
auth()->user()->ring();
app('mailer')->ring();
""")
    targets = [line.removesuffix(" (likely)") for line in app.uses("ring") if "possible" not in line]
    assert targets == [
        *(f"use.php:{n} -> Services.php::Till.ring" for n in range(2, 8)),
        "use.php:8 -> Services.php::User.ring",
    ]


def test_events_jobs_commands_and_policies_have_callers(wire):
    app = wire(
        BOOTSTRAP
        + r"""
#- app/Parts.php
<?php
class Paid { use Illuminate\Foundation\Events\Dispatchable; }
class Order {}
class Ship implements Illuminate\Contracts\Queue\ShouldQueue {
    use Illuminate\Foundation\Bus\Dispatchable;
    function handle() {}
    function helper() {}
}
class Thanks extends Illuminate\Notifications\Notification { function toMail() {} }
class Prune extends Illuminate\Console\Command { protected $signature = 'shop:prune {days}'; function handle() {} }
class Audit { function handle() {} }
class Events { protected $listen = [Paid::class => [Audit::class]]; }
#- app/Listeners/Bill.php
<?php
class Bill { function handle(Paid $event) {} }
#- app/Policies/OrderPolicy.php
<?php
class OrderPolicy { function forceShip() {} }
#- use.php
<?php
function run(Order $order, $user, $socket) {
    event(new Paid);
    Ship::dispatch($order);
    dispatch((new Ship)->delay(5));
    $user->notify(new Thanks);
    Artisan::call('shop:prune 3');
    $user->can('force-ship', $order);
    $socket->send(new Ship);
}
"""
    )
    uses = [line.removesuffix(" (likely)") for line in app.uses() if line.startswith("use.php")]
    assert [f"{line[8]} {line.rpartition('::')[2]}" for line in uses if "." in line.rpartition("::")[2]] == [
        "3 Bill.handle",
        "3 Audit.handle",
        "4 Ship.handle",
        "5 Ship.handle",
        "6 Thanks.toMail",
        "7 Prune.handle",
        "8 OrderPolicy.forceShip",
    ]
    called = [line.rpartition("::")[2].removesuffix(": Laravel") for line in app.entry_points()]
    assert called == ["Bill.handle", "Prune.handle", "Ship.handle", "Thanks.toMail"]


def test_keys_of_configuration_and_of_texts_are_settings(wire):
    app = wire(r"""
#- config/shop.php
<?php
return [
    'tax' => env('TAX', ['no' => 1]), // 'old' => 1,
    'mail' => ['from' => 'a@b.c', 'list' => [['no' => 2]]],
];
#- lang/en/cart.php
<?php
return ['empty' => 'It\'s empty', 'items' => ['one' => 'One']];
#- lang/de/cart.php
<?php
return ['leer' => 'Leer'];
#- use.php
<?php
config('shop.tax');
Config::set('shop.mail.from', 1);
config("shop.mail.{$key}");
trans_choice('cart.items.one', 2);
$other->config('shop.tax'); // config('shop.tax')
#- views/cart.blade.php
<a href="//x">@lang('cart.empty')</a>
""")
    assert app.symbols("setting") == [
        "config/shop.php::TAX:3",
        "config/shop.php::shop.mail.from:4",
        "config/shop.php::shop.mail.list:4",
        "config/shop.php::shop.mail:4",
        "config/shop.php::shop.tax:3",
        "lang/en/cart.php::cart.empty:2",
        "lang/en/cart.php::cart.items.one:2",
        "lang/en/cart.php::cart.items:2",
    ]
    assert app.uses() == [
        "config/shop.php:3 -> config/shop.php::TAX",
        "use.php:2 -> config/shop.php::shop.tax",
        "use.php:3 -> config/shop.php::shop.mail.from",
        "use.php:4 -> config/shop.php::shop.mail",
        "use.php:5 -> lang/en/cart.php::cart.items.one",
        "views/cart.blade.php:1 -> lang/en/cart.php::cart.empty",
    ]


def test_inertia_renders_a_page_of_the_front_end(wire):
    app = wire("""
#- app/show.php
<?php
function show() { return Inertia\\Inertia::render('books/Show'); }
function edit() { return inertia('books/Edit'); }
#- resources/js/pages/books/Show.tsx
export default function Show() {}
""")
    assert app.renders() == ["app/show.php::show -> resources/js/pages/books/Show.tsx"]
