// Print the calls in the .cs files under the current folder, as Roslyn resolves them.
//
//     csharp_calls.sh [PREPROCESSOR_SYMBOL...]

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var files = Directory.GetFiles(".", "*.cs", SearchOption.AllDirectories).Select(file => file[2..]).Order(StringComparer.Ordinal).ToList();
var parsing = new CSharpParseOptions(LanguageVersion.Latest, preprocessorSymbols: args[1..]);
var compilation = CSharpCompilation.Create(
    "corpus",
    files.Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), parsing, file)),
    Directory.GetFiles(args[0], "*.dll").Select(file => MetadataReference.CreateFromFile(file)),
    new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
foreach (var error in compilation.GetDiagnostics().Where(found => found.Severity == DiagnosticSeverity.Error))
    Console.Error.WriteLine(error);

Console.WriteLine(JsonSerializer.Serialize(new { oracle = $"Roslyn {typeof(Compilation).Assembly.GetName().Version.ToString(3)}", files }));
foreach (var tree in compilation.SyntaxTrees)
{
    var model = compilation.GetSemanticModel(tree);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        if (NameOf(node) is not { } name || name.Text == "nameof") continue;
        var row = Place(name.GetLocation());
        row["name"] = name.ValueText;
        Resolve(model, node, row);
        Console.WriteLine(JsonSerializer.Serialize(row));
    }
}

static SyntaxToken? NameOf(SyntaxNode call) => call switch
{
    InvocationExpressionSyntax invocation => LastName(invocation.Expression),
    ObjectCreationExpressionSyntax creation => LastName(creation.Type),
    ConstructorInitializerSyntax initializer => initializer.ThisOrBaseKeyword,
    _ => null,
};

static SyntaxToken? LastName(ExpressionSyntax expression) => expression switch
{
    SimpleNameSyntax simple => simple.Identifier,
    MemberAccessExpressionSyntax access => access.Name.Identifier,
    MemberBindingExpressionSyntax binding => binding.Name.Identifier,
    QualifiedNameSyntax qualified => qualified.Right.Identifier,
    AliasQualifiedNameSyntax qualified => qualified.Name.Identifier,
    PredefinedTypeSyntax predefined => predefined.Keyword,
    _ => null,
};

static void Resolve(SemanticModel model, SyntaxNode call, Dictionary<string, object> row)
{
    row["target"] = "unknown";
    var symbol = model.GetSymbolInfo(call).Symbol;
    if (call is ObjectCreationExpressionSyntax && model.GetTypeInfo(call).Type is { TypeKind: TypeKind.Delegate } made)
    {
        row["target"] = Places(made) is { Count: > 0 } declared ? declared : "external";
        return;
    }
    if (symbol is not IMethodSymbol method) return;
    if (method.MethodKind == MethodKind.DelegateInvoke)
    {
        var callee = model.GetSymbolInfo(((InvocationExpressionSyntax)call).Expression).Symbol;
        row["target"] = callee is IMethodSymbol ? "external" : "local"; // `handler.Invoke()`, or `handler()`
        if (callee is not (null or IMethodSymbol)) row["declared"] = Places(callee);
        return;
    }

    method = (method.ReducedFrom ?? method).OriginalDefinition;
    var exact = Places(method.PartialImplementationPart ?? method);
    var places = method.MethodKind == MethodKind.Constructor ? Places(method.ContainingType) : new();
    if (method.MethodKind == MethodKind.LocalFunction) places.AddRange(exact);
    else if (exact.Count > 0)
        places.AddRange(method.ContainingType.GetMembers(method.Name).OfType<IMethodSymbol>().SelectMany(m => Places(m.PartialImplementationPart ?? m)));
    if (places.Count > 0) row["target"] = places;
    else if (!method.Locations.Any(location => location.IsInSource)) row["target"] = "external";
    if (places.Count > 1 && exact.Count > 0) row["exact"] = exact[0];
}

static List<Dictionary<string, object>> Places(ISymbol symbol) =>
    symbol.Locations.Where(location => location.IsInSource && !symbol.IsImplicitlyDeclared).Select(Place).ToList();

static Dictionary<string, object> Place(Location location) =>
    new() { ["path"] = location.SourceTree.FilePath, ["line"] = location.GetLineSpan().StartLinePosition.Line + 1 };
