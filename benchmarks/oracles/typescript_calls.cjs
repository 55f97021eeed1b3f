// Print the calls in the sources under the current folder, as the TypeScript checker resolves them.
//
//     NODE_PATH=NODE_MODULES node typescript_calls.cjs typescript|javascript [FOLDER]
//
// NODE_MODULES holds typescript, @types/node and the corpus's dependencies. Only files under FOLDER are roots.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const [language, folder = "."] = process.argv.slice(2);
const root = process.cwd();
const modules = path.dirname(path.dirname(require.resolve("typescript/package.json")));
const extensions = language === "javascript" ? [".js", ".cjs", ".mjs", ".jsx"] : [".ts", ".tsx", ".mts", ".cts"];
const roots = ts.sys.readDirectory(path.resolve(folder), extensions, ["**/node_modules"]);
if (!fs.existsSync("node_modules")) fs.symlinkSync(modules, "node_modules");
const own = fs.existsSync("tsconfig.json") ? ts.readConfigFile("tsconfig.json", ts.sys.readFile).config.compilerOptions : {};
const program = ts.createProgram(roots, {
  ...ts.convertCompilerOptionsFromJson({ baseUrl: own?.baseUrl, paths: own?.paths }, root).options,
  allowJs: language === "javascript",
  checkJs: language === "javascript",
  strict: true,
  jsx: ts.JsxEmit.Preserve,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  resolvePackageJsonExports: false, // Older packages list their types only outside "exports".
  types: ["node"],
});
const checker = program.getTypeChecker();

const relative = (node) => path.relative(root, node.getSourceFile().fileName);
const inside = (node) => !/^\.\.|(^|\/)node_modules\//.test(relative(node));
const isLiteral = (node) => node && (ts.isFunctionExpression(node) || ts.isArrowFunction(node) || ts.isClassExpression(node));
const isAssignment = (node) => ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;

function place(node) {
  const start = (ts.getNameOfDeclaration(node) ?? node).getStart();
  return { path: relative(node), line: node.getSourceFile().getLineAndCharacterOfPosition(start).line + 1 };
}

function unwrap(node) {
  while (node && (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) || ts.isAsExpression(node))) node = node.expression;
  return node;
}

// What a variable, field, `a.b = ...` or `export default ...` is set to.
function valueOf(node) {
  let value = node.initializer;
  if (ts.isExportAssignment(node)) value = node.expression;
  else if (isAssignment(node)) value = node;
  else if (isAssignment(node.parent) && node.parent.left === node) value = node.parent;
  while (value && isAssignment(value)) value = value.right;
  return unwrap(value);
}

function isDefinition(node) {
  if (ts.isFunctionDeclaration(node) || ts.isClassLike(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return true;
  if (ts.isParameter(node) || ts.isBindingElement(node) || ts.isSourceFile(node)) return false;
  const value = valueOf(node);
  if (!ts.isVariableDeclaration(node)) return isLiteral(node) || isLiteral(value);
  if (!value || ts.findAncestor(node, ts.isFunctionLike)) return false;
  // At module level `const f = make(...)` defines f, but `const f = other.f` only renames something.
  return isLiteral(value) || (ts.isCallExpression(value) && !/^require\(/.test(value.getText()));
}

// Follow imports, and in JavaScript the `{ f }` and `{ g: f }` through which a module exports its functions.
function declarationsOf(symbol, depth = 0) {
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return (symbol?.declarations ?? []).flatMap((node) => {
    let next;
    if (ts.isShorthandPropertyAssignment(node)) next = checker.getShorthandAssignmentValueSymbol(node);
    else if (ts.isPropertyAssignment(node) && ts.isIdentifier(node.initializer)) next = checker.getSymbolAtLocation(node.initializer);
    return next && language === "javascript" && depth < 8 ? declarationsOf(next, depth + 1) : [node];
  });
}

function resolve(call, name) {
  const isSuper = name.kind === ts.SyntaxKind.SuperKeyword;
  const base = isSuper && ts.findAncestor(call, ts.isClassLike).heritageClauses[0].types[0].expression;
  const declarations = declarationsOf(checker.getSymbolAtLocation(base || name));
  const ours = declarations.filter(inside);
  if (!declarations.length) return { target: "unknown" };
  if (!ours.length) return { target: "external" };
  // A declaration file only describes code that is elsewhere.
  if (ours.every((node) => node.getSourceFile().isDeclarationFile)) return { target: "unknown" };
  const found = ours.filter(isDefinition);
  if (!found.length) return { target: "local", declared: ours.map(place) };
  if (isSuper || ts.isNewExpression(call)) {
    const signatures = checker.getTypeAtLocation(base || name).getConstructSignatures();
    const constructors = signatures.flatMap((signature) => signature.declaration?.symbol?.declarations ?? []);
    found.push(...constructors.filter((node) => ts.isConstructorDeclaration(node) && inside(node)));
  }
  return { target: [...new Map(found.map(place).map((at) => [JSON.stringify(at), at])).values()] };
}

function visit(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const callee = unwrap(node.expression);
    const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    if (!ts.isDecorator(node.parent) && (ts.isMemberName(name) || name.kind === ts.SyntaxKind.SuperKeyword)) {
      const found = ts.isIdentifier(callee) && callee.text === "require" ? { target: "external" } : resolve(node, name);
      console.log(JSON.stringify({ ...place(name), name: name.getText(), ...found }));
    }
  }
  ts.forEachChild(node, visit);
}

const sources = roots.map((file) => program.getSourceFile(file)).filter((source) => !source.isDeclarationFile);
console.log(JSON.stringify({ oracle: `typescript ${ts.version}`, files: sources.map(relative) }));
sources.forEach(visit);
