// Print the uses in the templates and host bindings of the project in the current folder, as Angular's compiler resolves them.
//
//     node angular_templates.mjs owner/name TSCONFIG [FOLDER] | gzip -n > ../templates/angular-NAME.jsonl.gz
//
// The project's own dependencies must be installed, and its own compiler is used. FOLDER is where the current folder
// lies in the repository. Only the components that TSCONFIG compiles are read.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [repo, tsconfig, folder] = process.argv.slice(2);
const root = process.cwd();
const require = createRequire(path.join(root, "package.json"));
const load = (name) => import(pathToFileURL(require.resolve(name)));
const ts = require("typescript");
const ng = await load("@angular/compiler");
const cli = await load("@angular/compiler-cli");

cli.setFileSystem(new cli.NodeJSFileSystem());
const config = cli.readConfiguration(path.resolve(tsconfig));
const options = { ...config.options, strictTemplates: true, typeCheckHostBindings: true, _enableTemplateTypeChecker: true };
const program = new cli.NgtscProgram(config.rootNames, options, cli.createCompilerHost({ options }));
const sources = program.getTsProgram().getSourceFiles();
const types = program.getTsProgram().getTypeChecker();
const checker = program.compiler.getTemplateTypeChecker();
checker.generateAllTypeCheckBlocks();

const relative = (file) => path.relative(root, file);
const isInside = (file) => !/^\.\.|(^|\/)node_modules\/|\.ngtypecheck\.ts$/.test(relative(file));
const tsSymbol = (symbol) => symbol && (checker.getTsSymbolOfSymbol ? checker.getTsSymbolOfSymbol(symbol) : symbol.tsSymbol);

// `generated` is the answer for what the compiler's own type-checking code declares.
function targetOf(declarations, generated = "unknown") {
  if (!declarations?.length) return "unknown";
  const own = declarations.filter((node) => isInside(node.getSourceFile().fileName));
  if (!own.length) return declarations[0].getSourceFile().fileName.endsWith(".ngtypecheck.ts") ? generated : "external";
  return own.map((node) => {
    const name = ts.getNameOfDeclaration(node) ?? node;
    const line = node.getSourceFile().getLineAndCharacterOfPosition(name.getStart()).line + 1;
    return { path: relative(node.getSourceFile().fileName), line, name: name.text ?? "" };
  });
}

const rows = new Map();
function add(file, offset, name, kind, target) {
  const line = file.content.slice(0, offset).split("\n").length;
  const row = { path: relative(file.url), line, name, kind, target };
  rows.set(`${offset} ${JSON.stringify(row)}`, row);
}

const startOf = (node) => (node.keySpan ?? node.sourceSpan).start;

// The compiler has no symbol for a binding of a readonly input, so its metadata of the matched directives is asked.
function addElement(node, component) {
  const isStructural = node instanceof ng.TmplAstTemplate && node.tagName !== "ng-template";
  const properties = [...(node.templateAttrs ?? []), ...(isStructural ? [] : [...node.attributes, ...node.inputs])];
  const events = isStructural ? [] : node.outputs;
  const matched = checker.getDirectivesOfNode?.(component, node) ?? checker.getSymbolOfNode(node, component)?.directives;
  for (const directive of matched ?? []) {
    const declaration = directive.ref.node;
    if (!directive.isHostDirective && !(ng.MatchSource && directive.matchSource === ng.MatchSource.HostDirective)) {
      // A directive is placed at the first attribute that its selector names, or else at the tag.
      const names = directive.selector.replace(/:not\(.*?\)/g, "").match(/(?<=\[)[^\]=]+/g) ?? [];
      const { file, offset } = startOf([...properties, ...events].find(({ name }) => names.includes(name)) ?? node);
      add(file, offset, declaration.name.text, directive.isComponent ? "component" : "directive", targetOf([declaration]));
    }
    const metadata = directive.inputs ? directive : checker.getUsedDirectives(component).find(({ ref }) => ref.node === declaration);
    for (const [kind, ports, bindings] of [["input", metadata.inputs, properties], ["output", metadata.outputs, events]]) {
      for (const binding of bindings.filter(({ keySpan }) => !/^(attr\.|class\.|style\.|@)/.test(keySpan ?? ""))) {
        for (const { classPropertyName } of ports.getByBindingPropertyName(binding.name) ?? []) {
          const member = types.getTypeAtLocation(declaration).getProperty(classPropertyName);
          add(startOf(binding).file, startOf(binding).offset, classPropertyName, kind, targetOf(isInside(declaration.getSourceFile().fileName) ? member?.declarations : [declaration]));
        }
      }
    }
  }
}

function addExpression(node, symbol, file) {
  if (node instanceof ng.BindingPipe) {
    const owner = tsSymbol(symbol?.classSymbol)?.valueDeclaration;
    const isExternal = owner && !isInside(owner.getSourceFile().fileName);
    return add(file, node.nameSpan.start, "transform", "pipe", isExternal ? "external" : targetOf(tsSymbol(symbol)?.declarations));
  }
  const isName = node.receiver instanceof ng.ImplicitReceiver;
  if (symbol?.declaration) return add(file, node.nameSpan.start, node.name, "name", "local");
  const target = targetOf(tsSymbol(symbol)?.declarations, isName ? "local" : "unknown");
  // The compiler reads `@HostBinding` and `@HostListener` as a use of the member that they are written on.
  const at = node.nameSpan.start;
  if (tsSymbol(symbol)?.declarations?.some((d) => d.getSourceFile().fileName === file.url && d.pos <= at && at < d.end)) return;
  if (node.name && node.name !== "$any") add(file, node.nameSpan.start, node.name, isName ? "name" : "member", target);
}

const isA = (node, ...names) => names.some((name) => ng[name] && node instanceof ng[name]);

function visit(node, component, file, seen) {
  if (!node || typeof node !== "object" || seen.has(node) || node instanceof ng.ParseSourceSpan) return;
  seen.add(node);
  file = node.sourceSpan?.start?.file ?? file;
  if (isA(node, "TmplAstElement", "TmplAstTemplate")) addElement(node, component);
  // The compiler does not say which field a literal's key stands for.
  if (isA(node, "LiteralMap")) node.keys.forEach(({ key }, n) => key && add(file, node.values[n].sourceSpan.start, key, "key", "unknown"));
  if (isA(node, "PropertyRead", "SafePropertyRead", "PropertyWrite", "BindingPipe")) addExpression(node, checker.getSymbolOfNode(node, component), file);
  for (const [key, value] of Object.entries(node)) if (key !== "i18n") visit(value, component, file, seen);
}

for (const source of sources.filter((source) => !source.isDeclarationFile && isInside(source.fileName))) {
  for (const component of source.statements.filter(ts.isClassDeclaration).filter((node) => ts.getDecorators(node))) {
    visit([checker.getTemplate(component), checker.getHostElement?.(component)], component, null, new Set());
  }
}

const sorted = [...rows.values()].sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
const commit = execFileSync("git", ["rev-parse", "HEAD"], { encoding: "utf8" }).trim();
const files = new Set(sorted.map((row) => row.path)).size;
const header = { framework: "angular", oracle: `@angular/compiler-cli ${cli.VERSION.full}`, files, repo, commit, folder };
console.log([header, ...sorted].map((row) => JSON.stringify(row)).join("\n"));
