import pytest

from synapses_graph.languages import language_of
from synapses_graph.languages.php.blade import as_php

PAGE = r"""@extends('layouts.app')
@use('App\Shelf') @inject('prices', 'App\Prices')
{{ money($prices->total()) }} {{-- {{ money(1) }} --}} @{{ money(2) }} a@money(3).com
<style>@media (min-width: 1px) { a {} }</style> <p :class="money(4)" @click="money(5)">
@foreach ($shelf->books() as $key => $item)
    @include('books.row', ['one' => $item])
    <x-books.cover :front-book="$item" ::alpine="money(6)" title="{{ "By {$item->author()}" }}" />
@endforeach
@php
    $first = Shelf::main(); // money(7)
@endphp
{!! $first->books() !!} {{ $item->title() }} @verbatim {{ money(8) }} @endverbatim
<x-alert /> <livewire:cart-total />
"""


def test_a_template_uses_what_its_code_calls_and_the_members_of_its_variables(wire):
    app = wire(
        r"""
#- app/Shop.php
<?php
namespace App;
class Book { function title() {} function author() {} function cover() {} }
class Shelf { /** @return Book[] */ function books() {} static function main(): Shelf {} }
class Prices { function total() {} }
function show(Shelf $shelf) { return view('books.index', compact('shelf')); }
#- helpers.php
<?php
function money() {}
Blade::anonymousComponentPath(__DIR__ . '/parts');
#- parts/alert.blade.php
#- app/Parts.php
<?php
namespace App\View\Components;
class Alert extends \Illuminate\View\Component { function render() {} }
namespace App\Livewire;
class CartTotal extends \Livewire\Component { function render() { return view('total'); } function pay() {} }
#- resources/views/total.blade.php
<a wire:click="pay">
#- resources/views/layouts/app.blade.php
#- resources/views/books/row.blade.php
{{ $one->title() }}
#- resources/views/components/books/cover/index.blade.php
{{ $frontBook?->cover() }} {{ $shelf->books() }}
#- resources/views/books/index.blade.php
"""
        + PAGE
    )
    uses = [
        use.removesuffix(" (likely)") for use in app.uses() if use.startswith("resources") and "possible" not in use
    ]
    assert [f"{use.partition(' ')[0].rpartition('/')[2]} {use.rpartition('::')[2]}" for use in uses] == [
        "index.blade.php:2 Prices",
        "index.blade.php:3 Prices.total",
        "index.blade.php:3 money",
        "index.blade.php:5 Shelf.books",
        "index.blade.php:7 Book.author",
        "index.blade.php:10 Shelf",
        "index.blade.php:10 Shelf.main",
        "index.blade.php:12 Shelf.books",
        "index.blade.php:13 Alert.render",
        "index.blade.php:13 CartTotal.render",
        "row.blade.php:1 Book.title",
        "index.blade.php:1 Book.cover",
        "total.blade.php:1 CartTotal.pay",
    ]
    assert [line.replace("resources/views/", "").replace(".blade.php", "") for line in app.renders()] == [
        "app/Parts.php::CartTotal.render -> total",
        "app/Shop.php::show -> books/index",
        "books/index -> parts/alert",
        "books/index -> books/row",
        "books/index -> components/books/cover/index",
        "books/index -> layouts/app",
    ]


def test_a_variable_has_the_type_that_was_last_assigned_to_it(wire):
    app = wire(r"""
#- Shop.php
<?php
class Book { function name() {} function author(): Author {} }
class Author { function name() {} /** @return Book[] */ function books() {} }
function show(Book $a, Book $b, Book $c, Author $d, Book $e) { return view('page', compact('a', 'b', 'c', 'd', 'e')); }
#- resources/views/part.blade.php
{{ $e->name() }}
#- resources/views/page.blade.php
@php $a = $a->author(); # It's another.
echo $a->name(); @endphp
@php [$b, $other] = pair(); foreach (things() as $c) { echo $c->name(); } @endphp {{ $b->name() }}
<?php foreach ($a->books() as $d): ?>
{{ $d->name() }}
<?php endforeach ?> {{ each(fn ($e = null) => $e->name()) }}
@if (ready() && ($f = $e->author()))
{{ $f->name() }} @include('part', array('e' => $f)) @endif
""")
    uses = [use for use in app.uses() if use.startswith("resources") and "possible" not in use]
    assert [f"{use.partition(' ')[0].rpartition('/')[2]} {use.rpartition('::')[2]}" for use in uses] == [
        "page.blade.php:1 Book.author",
        "page.blade.php:2 Author.name",
        "page.blade.php:4 Author.books",
        "page.blade.php:5 Book.name",
        "page.blade.php:7 Book.author",
        "page.blade.php:8 Author.name",
        "part.blade.php:1 Author.name",
    ]
    possible = app.project.impact(symbols=["Author.name"]).data["possible_callers"]
    assert [line["line"] for item in possible for line in item["lines"]] == [3, 6]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_half_typed_template_keeps_its_lines(newline):
    page = PAGE.replace("\n", newline)
    assert language_of("a.blade.php").extract("a.blade.php", page).problem is None
    for end in range(len(page)):
        assert as_php(page[:end]).count("\n") == page[:end].count("\n")
