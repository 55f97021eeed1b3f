<?php
// Record which method each call of a PHP project reaches while its tests run.
//
//     php php_calls.php [FILE_TO_REQUIRE.php...] PHPUNIT_ARGUMENT...
//
// It rewrites the files of the current folder, so run it in a copy. Each call gets a probe that notes the class of its
// receiver, and no line moves. PHP's reflection then names the declarations: see php_probes.php. A call that never ran
// has no row. Dependencies and PHPUnit come from Debian's packages.

use PhpParser\{Lexer, Node, NodeFinder, NodeTraverser, NodeVisitor, Parser};
use PhpParser\Node\{Expr, Identifier, Name, Stmt};

require 'PhpParser/autoload.php';

function parse(string $source): ?array
{
    $lexer = new Lexer\Emulative(['usedAttributes' => ['startLine', 'startFilePos', 'endFilePos']]);
    $traverser = new NodeTraverser();
    $traverser->addVisitor(new NodeVisitor\NameResolver(null, ['replaceNodes' => false]));
    $traverser->addVisitor(new NodeVisitor\ParentConnectingVisitor());
    try {
        return $traverser->traverse((new Parser\Php7($lexer))->parse($source));
    } catch (PhpParser\Error) {
        return null;
    }
}

/** A probe is not allowed in a string or a constant expression, or where the call's result is a reference. */
function canProbe(Expr\CallLike $call): bool
{
    $parent = $call->getAttribute('parent');
    $isWritten = $parent instanceof Expr\ArrayDimFetch && $parent->getAttribute('parent') instanceof Expr\Assign;
    if ($call->isFirstClassCallable() || $parent instanceof Expr\AssignRef || $isWritten) {
        return false;
    }
    for ($node = $parent; $node && !$node instanceof Node\FunctionLike; $node = $node->getAttribute('parent')) {
        $isConstant = $node instanceof Node\Param || $node instanceof Node\Attribute || $node instanceof Stmt\StaticVar;
        if ($isConstant || $node instanceof Node\Const_ || $node instanceof Node\Scalar\Encapsed) {
            return false;
        }
    }
    return !($node?->returnsByRef() && $parent instanceof Stmt\Return_);
}

/** Wrapping the receiver would keep `?->` from skipping the rest of its chain. */
function hasNullsafeLink(?Node $node): bool
{
    $isNullsafe = $node instanceof Expr\NullsafeMethodCall || $node instanceof Expr\NullsafePropertyFetch;
    return $isNullsafe || (isset($node->var) && hasNullsafeLink($node->var));
}

/** Return the call's kind, its name, the node to wrap and the text to put before it, or null if it has no probe. */
function probe(Expr\CallLike $call, int $site, array $functions): ?array
{
    if ($call instanceof Expr\FuncCall) {
        if (!$call->name instanceof Name || !isset($functions[strtolower($call->name->getLast())])) {
            return null;
        }
        $resolved = $call->name->getAttribute('resolvedName') ?? $call->name;
        $local = $call->name->getAttribute('namespacedName') ?? $resolved;
        return ['function', $call->name, $call, "(\\Probes::note($site, \\function_exists('$local') ? '$local' : '$resolved') ?? "];
    }
    $name = $call instanceof Expr\New_ ? $call->class : $call->name;
    $receiver = $call->class ?? $call->var;
    if ($receiver instanceof Name && ($name instanceof Identifier || $name instanceof Name)) {
        $probe = "(\\Probes::note($site, {$receiver->toCodeString()}::class) ?? ";
        return [$call instanceof Expr\New_ ? 'new' : 'method', $name, $call, $probe];
    }
    $isProbed = $name instanceof Identifier && !hasNullsafeLink($receiver);
    return $isProbed ? ['method', $name, $receiver, "\\Probes::receiver($site, "] : null;
}

function addProbes(string $path, array $functions, array &$sites): void
{
    $source = file_get_contents($path);
    $insertions = [];
    foreach ((new NodeFinder())->findInstanceOf(parse($source), Expr\CallLike::class) as $order => $call) {
        if (canProbe($call) && $probe = probe($call, count($sites), $functions)) {
            [$kind, $name, $wrapped, $opening] = $probe;
            $sites[] = [$kind, $path, $name->getStartLine(), $name instanceof Name ? $name->getLast() : $name->name];
            $insertions[] = [$wrapped->getStartFilePos(), $order, $opening];
            $insertions[] = [$wrapped->getEndFilePos() + 1, -1, ')'];
        }
    }
    rsort($insertions);
    foreach ($insertions as [$offset, , $text]) {
        $source = substr_replace($source, $text, $offset, 0);
    }
    file_put_contents($path, $source);
}

ini_set('memory_limit', '-1');
$files = $classes = $functions = $sites = [];
$found = new RegexIterator(new RecursiveIteratorIterator(new RecursiveDirectoryIterator('.')), '~^(?!\./vendor/).*\.php$~');
$paths = array_map(fn ($path) => substr($path, 2), array_keys(iterator_to_array($found)));
sort($paths);
foreach ($paths as $path) {
    if (is_file($path) && $tree = parse(file_get_contents($path))) {
        $files[] = $path;
        foreach ((new NodeFinder())->find($tree, fn ($node) => isset($node->namespacedName)) as $node) {
            if ($node instanceof Stmt\ClassLike) {
                $classes[$node->namespacedName->toLowerString()] ??= realpath($path);
            } elseif ($node instanceof Stmt\Function_) {
                $functions[$node->name->toLowerString()] = true;
            }
        }
    }
}
foreach ($files as $path) {
    addProbes($path, $functions, $sites);
}

if (!file_exists('vendor')) { // Tests may require Composer's autoloader, whose work php_probes.php does.
    mkdir('vendor');
    touch('vendor/autoload.php');
}
$arguments = array_slice($argv, 1);
for ($required = []; str_ends_with($arguments[0] ?? '', '.php');) {
    $required[] = array_shift($arguments);
}
file_put_contents('probes.json', json_encode(compact('classes', 'sites', 'required')));
// The tests get no way to reach the network from PHP itself.
$network = 'curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,socket_connect,dns_get_record,gethostbyname';
$command = ['php', '-dmemory_limit=-1', '-dxdebug.mode=off', '-dallow_url_fopen=0', "-ddisable_functions=$network"];
array_push($command, '/usr/bin/phpunit', '--no-coverage', '--bootstrap', __DIR__ . '/php_probes.php', ...$arguments);
proc_close(proc_open($command, [['file', '/dev/null', 'r'], STDERR, STDERR], $pipes));

echo json_encode(['oracle' => 'a test run on PHP ' . PHP_VERSION, 'files' => $files]), "\n";
readfile('calls.jsonl');
