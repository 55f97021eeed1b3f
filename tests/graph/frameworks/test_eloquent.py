MODELS = r"""
#- Models.php
<?php
namespace App\Models;
use Illuminate\Database\Eloquent\{Builder, Model, Casts\Attribute, Relations\HasMany};
enum State: string { case Open = 'open'; function label() {} }
/** @property string $name */
class Author extends Model {
    const TABLE = 'writers';
    protected $table = self::TABLE;
    function books(): HasMany { return $this->hasMany(Book::class)->latest(); }
    function greet() {}
}
class Book extends Model {
    protected $fillable = ['title'];
    protected $casts = ['state' => State::class];
    function author() { return $this->belongsTo(Author::class); }
    function scopeSold(Builder $query) { $query->whereNotNull('sold_at'); }
    function getShortTitleAttribute() {}
    protected function coverUrl(): Attribute { return Attribute::get(fn () => 1); }
    function read() {}
}
#- BookFactory.php
<?php
class BookFactory extends Illuminate\Database\Eloquent\Factories\Factory { protected $model = App\Models\Book::class;
    function definition() { return ['title' => 'x']; }
    function used(): static { return $this->state(['sold_at' => 1]); }
}
#- database/migrations/1_create.php
<?php
return new class extends Illuminate\Database\Migrations\Migration {
    function up() {
        Schema::create('books', function (Illuminate\Database\Schema\Blueprint $table) {
            $table->string('title');
            $table->timestamp('sold_at')->nullable();
            $table->foreignIdFor(App\Models\Author::class);
            $table->softDeletes();
        });
        Schema::create('writers', fn ($table) => $table->string('name'));
        Schema::create('stock', fn ($table) => $table->integer('left'));
    }
};
#- use.php
<?php use App\Models\{Author, Book};
"""


def used_by_line(app, path="use.php"):
    lines = {}
    for use in app.uses():
        place, _, target = use.partition(" -> ")
        name = target.partition("::")[2].removesuffix(" (likely)")
        if place.startswith(path) and "possible" not in use and ("." in name or name.islower()):
            lines.setdefault(int(place.partition(":")[2]), []).append(name)
    return {line: " ".join(sorted(names)) for line, names in lines.items()}


def test_queries_relations_and_factories_have_their_models(wire):
    app = wire(
        MODELS
        + """Book::sold()->orderByRaw($x)->firstOrFail()->read();
foreach (Author::query()->find(1)->books as $book) { $book->author->greet(); }
Author::all()->filter()->each(fn ($author) => $author->books()->sold()->get()->first()->read());
Book::factory()->count(2)->used()->create()->read();
function show(Book $book) { return [$book->short_title, $book->cover_url, $book->state->label()]; }
Book::count()->read();
"""
    )
    assert used_by_line(app) == {
        2: "Book.read Book.scopeSold",
        3: "Author.books Author.greet Book.author",
        4: "Author.books Book.read Book.scopeSold",
        5: "Book.read BookFactory.definition BookFactory.used",
        6: "Book.coverUrl Book.getShortTitleAttribute State.label",
    }


def test_strings_keys_and_properties_name_columns_and_relations(wire):
    app = wire(
        MODELS
        + """Book::where('title', 'sold_at')->with('author.books:sold_at')->get();
Author::where(function (Illuminate\\Database\\Eloquent\\Builder $query) { $query->orWhere('name', 1); });
function edit(Book $book, $other) { $book->update(['title' => 1]); return [$book->sold_at, $other->title]; }
DB::table('stock')->join('writers', 'writers.name', '=', 'x')->where('left', 0);
$this->assertDatabaseHas('books', ['title' => 'x']);
$request->get('title'); $unknown->where('title', 1);
Author::whereHas('books', fn ($query) => $query->where('title', 1));
Book::query()->from('drafts')->where('title', 1);
"""
    )
    assert used_by_line(app) == {
        2: "Author.books Book.author books.sold_at books.title",
        3: "Author.name",
        4: "books.sold_at books.title",
        5: "Author.name stock stock.left",
        6: "books.title",
        8: "Author.books books.title",
    }
    assert used_by_line(app, "BookFactory.php") == {3: "books.title", 4: "books.sold_at"}
    assert [use for use in app.uses() if use.startswith("Models.php") and "::books." in use] == [
        "Models.php:13 -> database/migrations/1_create.php::books.title",
        "Models.php:16 -> database/migrations/1_create.php::books.sold_at",
    ]
    assert [symbol.partition("::")[2] for symbol in app.symbols("column")] == [
        "books.author_id:7",
        "books.deleted_at:8",
        "books.sold_at:6",
        "books.title:5",
        "stock.left:11",
    ]


def test_a_template_keeps_its_column_when_another_is_added_above_it(wire):
    app = wire(
        MODELS
        + """function show(Author $writer) { return view('show', ['writer' => $writer]); }
#- views/show.blade.php
@foreach ($writer->books as $item) {{ $item->title }} {{ $other->sold_at }} @endforeach
"""
    )
    migration = "database/migrations/1_create.php"
    text = (app.project.root / migration).read_text()
    app.project.write(migration, text.replace("$table->string('title');", "$table->id(); $table->string('title');"))
    app.project.update()
    assert used_by_line(app, "views/") == {1: "Author.books books.title"}
    assert app.project.dump() == app.project.rebuilt().dump()
