// Record what each name in the templates of a Vue or Svelte project means, for ../score_templates.py.
//
//   node template_uses.cjs vue|svelte ROOT HEADER [TSCONFIG] | gzip -n > ../templates/NAME.jsonl.gz
//
// The framework's compiler says where the tags, attributes and expressions are. Its own translator to TypeScript, the
// one behind vue-tsc or svelte-check, gives the code in which TypeScript's checker then resolves each name.
// HEADER is a JSON object that names the project. ROOT has to be below a `node_modules` that has the framework.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const [name, folder, header, tsconfig] = process.argv.slice(2);
const root = path.resolve(folder);
const framework = require(`./${name}_templates.cjs`);
const OPTIONS_WITH_MEMBERS = /^(?:data|asyncData|state|props|computed|methods|getters|actions|inject|defineProps)$/;

const listed = ts.sys.readDirectory(root, [`.${name}`, ".d.ts"], ["**/node_modules"]);
const components = new Map(); // The key is the path of the generated code.
for (const file of listed.filter((file) => !file.endsWith(".d.ts"))) {
  try {
    const text = fs.readFileSync(file, "utf8");
    const translated = framework.translate(file, text);
    components.set(file + translated.extension, { file, text, ...translated });
  } catch (error) {
    console.error(`${file}: ${error.message}`);
  }
}

const configHost = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
const configured = tsconfig && ts.getParsedCommandLineOfConfigFile(path.resolve(root, tsconfig), {}, configHost);
const options = {
  ...(configured ? configured.options : { baseUrl: root, paths: { "@/*": ["src/*"] } }),
  ...{ allowJs: true, strict: true, noEmit: true, types: [], target: ts.ScriptTarget.ESNext, lib: undefined },
  ...{ module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler, jsx: ts.JsxEmit.Preserve },
};
const host = ts.createCompilerHost(options, true);
host.fileExists = (file) => components.has(file) || ts.sys.fileExists(file);
host.readFile = (file) => components.get(file)?.code ?? ts.sys.readFile(file);
host.resolveModuleNameLiterals = (literals, importer) =>
  literals.map(({ text }) => {
    const found = ["", `.${name}`, `/index.${name}`].map((end) => ts.resolveModuleName(text + end, importer, options, host));
    return found.find((module) => module.resolvedModule) ?? found[0];
  });
const declarationFiles = [...listed, ...(configured?.fileNames ?? [])].filter((file) => file.endsWith(".d.ts"));
const program = ts.createProgram([...components.keys(), ...declarationFiles, ...framework.globals(root)], options, host);
const checker = program.getTypeChecker();

const relative = (file) => path.relative(root, file);
const lineAt = (text, offset) => text.slice(0, offset).split("\n").length;
const isExternal = (file) => !file.startsWith(`${root}/`) || file.includes("/node_modules/");
const isGenerated = (file) => /\/\.(?:nuxt|svelte-kit)\/(?!.*\/proxy)|\/(?:components|auto-imports)\.d\.ts$/.test(file);
const nameOf = (node) => node?.name?.text;

function find(node, test) {
  return test(node) ? node : ts.forEachChild(node, (child) => find(child, test));
}

// Return where a name is written in the project, or nothing if a tool generated it.
function placeOf(token) {
  const source = token.getSourceFile();
  const component = components.get(source.fileName);
  const start = token.getStart() + (ts.isStringLiteralLike(token) ? 1 : 0);
  if (!component) {
    if (isGenerated(source.fileName) || source.fileName.includes("/proxy+")) return undefined;
    return { path: relative(source.fileName), line: lineAt(source.text, start), name: token.text };
  }
  const offset = component.toSource(start);
  if (offset === undefined || !component.text.startsWith(token.text, offset)) return undefined;
  const inTemplate = !component.scripts.some(([from, to]) => from <= offset && offset < to);
  const isLocal = inTemplate && !/\{#snippet\s+$/.test(component.text.slice(Math.max(offset - 20, 0), offset));
  return isLocal ? "local" : { path: relative(component.file), line: lineAt(component.text, offset), name: token.text };
}

// A function's variables are no symbols, apart from those of a component's script, of `setup` and of a store.
function isOwnScope(node) {
  const owner = ts.findAncestor(node.parent, ts.isFunctionLike);
  if (!owner || ["$$render", "setup"].includes(nameOf(owner) ?? nameOf(owner.parent))) return true;
  const holder = ts.findAncestor(owner, (above) => ts.isVariableDeclaration(above) || ts.isCallExpression(above));
  return /^(?:__VLS_|defineStore\b)/.test(holder?.getText() ?? "") || /^\(async \(\) => \{/.test(holder?.getText() ?? "");
}

// The key of an object literal is data, unless it declares a component's member or a schema's field.
function isMemberKey(key) {
  let holder = key.parent.parent;
  while (ts.isParenthesizedExpression(holder) || ts.isReturnStatement(holder) || ts.isBlock(holder)) holder = holder.parent;
  if (ts.isFunctionLike(holder) && !holder.name) holder = holder.parent;
  const word = ts.isCallExpression(holder) ? holder.expression.getText() : (nameOf(holder) ?? "");
  return OPTIONS_WITH_MEMBERS.test(word) || /\.(?:object|extend)$/.test(word);
}

function isSymbol(node) {
  if (ts.isTypeParameterDeclaration(node)) return false;
  if (ts.isParameter(node)) return ts.isParameterPropertyDeclaration(node, node.parent);
  if (node.initializer && ts.isFunctionLike(node.initializer)) return true;
  if (ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node)) return isMemberKey(node);
  if (ts.isBindingElement(node)) return !ts.isParameter(ts.walkUpBindingElementsAndPatterns(node)) && isOwnScope(node);
  return !ts.isVariableDeclaration(node) || isOwnScope(node);
}

function propertyTaken(element) {
  const isNamed = ts.isObjectBindingPattern(element.parent) && !element.dotDotDotToken;
  return isNamed ? checker.getTypeAtLocation(element.parent).getProperty((element.propertyName ?? element.name).text) : undefined;
}

// Return what a declaration only passes on: a shorthand key's variable, a lazy import, or what generated code names.
function passedOn(node, isWritten) {
  if (ts.isShorthandPropertyAssignment(node)) return checker.getShorthandAssignmentValueSymbol(node);
  // A destructured name also means the field of that name. Under another name, only a function is still the same.
  const isFunction = () => checker.getTypeAtLocation(node).getCallSignatures().length > 0;
  if (ts.isBindingElement(node) && (!node.propertyName || isFunction())) return propertyTaken(node);
  if (node.parent.parent?.expression?.text === "withDefaults") {
    const props = find(node.getSourceFile(), (other) => ts.isTypeAliasDeclaration(other) && nameOf(other) === "__VLS_Props");
    return props && checker.getTypeAtLocation(props).getProperty(nameOf(node));
  }
  const value = ts.isExportAssignment(node) ? node.expression : node.initializer;
  const isAlias = ts.isPropertyAssignment(node) || ts.isExportAssignment(node);
  if (isAlias && ts.isIdentifier(value)) return checker.getSymbolAtLocation(value);
  const exported = (specifier, key) => checker.getSymbolAtLocation(specifier) && checker.tryGetMemberInModuleExports(key, checker.getSymbolAtLocation(specifier));
  if (isWritten) {
    const isLazy = value && /^(?:defineAsyncComponent\(\s*)?\(\) =>\s*import\(/.test(value.getText());
    return isLazy ? exported(find(value, ts.isStringLiteralLike), "default") : undefined;
  }
  const imported = find(node, ts.isImportTypeNode);
  if (imported?.isTypeOf) return exported(imported.argument.literal, imported.qualifier?.text ?? imported.parent.indexType?.literal?.text);
  const text = nameOf(node)?.replace(/^\$/, "");
  const named = [node.type, value].map((part) => part && find(part, (n) => ts.isIdentifier(n) && n.text === text));
  return named.filter(Boolean).map((identifier) => checker.getSymbolAtLocation(identifier))[0];
}

// Return a list of places, and of the words `external` and `local`.
function targetsOf(symbol, depth = 0) {
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) {
    const resolved = checker.getAliasedSymbol(symbol);
    const specifier = ts.findAncestor(symbol.declarations[0], ts.isImportDeclaration)?.moduleSpecifier.text ?? ".";
    if (!resolved.declarations?.length) return /^(?:@?\w|\$app)/.test(specifier) ? ["external"] : [];
    symbol = resolved;
  }
  return (depth < 8 ? (symbol?.declarations ?? []) : []).flatMap((node) => {
    const file = node.getSourceFile().fileName;
    if (isExternal(file)) return ["external"];
    if (ts.isSourceFile(node)) return [];
    const isDefault = ts.isExportAssignment(node) || nameOf(node)?.endsWith("__SvelteComponent_");
    if (isDefault && components.has(file)) return [{ path: relative(components.get(file).file) }];
    const isRegistry = nameOf(node.parent) === "GlobalComponents"; // It only gives a type to what is registered.
    if (isRegistry && node.type && ts.isTypeQueryNode(node.type)) return targetsOf(checker.getSymbolAtLocation(node.type.exprName), depth + 1);
    const place = node.name?.text && !isRegistry ? placeOf(node.name) : undefined;
    const further = targetsOf(passedOn(node, Boolean(place)), depth + 1);
    if (isDefault && !further.length) return [{ path: relative(file) }];
    return place ? [place === "local" || !isSymbol(node) ? "local" : place, ...further] : further;
  });
}

function summary(targets) {
  const places = [...new Map(targets.filter((t) => t?.path).map((t) => [JSON.stringify(t), t])).values()];
  return places.length ? places : (["local", "external"].find((word) => targets.includes(word)) ?? "unknown");
}

function tokensAt(generated, offset) {
  const source = program.getSourceFile(generated);
  const tokens = components.get(generated).toGenerated(offset).map((at) => ts.getTokenAtPosition(source, at));
  return tokens.filter(ts.isIdentifier);
}

function symbolOf(token) {
  if (ts.isBindingElement(token.parent) && token.parent.propertyName === token) return propertyTaken(token.parent);
  const isShorthand = ts.isShorthandPropertyAssignment(token.parent);
  return isShorthand ? checker.getShorthandAssignmentValueSymbol(token.parent) : checker.getSymbolAtLocation(token);
}

// The key of a literal in an expression is a use of the field that the literal is expected to have.
function expectedFields(token) {
  const literal = token.parent.name === token && token.parent.parent;
  const isWritten = literal && ts.isObjectLiteralExpression(literal) && !/^(?:props|__VLS_|svelteHTML)/.test(nameOf(literal.parent) ?? literal.parent.expression?.getText() ?? "");
  const expected = isWritten ? checker.getContextualType(literal) : undefined;
  return (expected?.isUnion() ? expected.types : [expected]).flatMap((part) => targetsOf(part?.getProperty(token.text)));
}

function typeOfComponent(generated) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(generated));
  return checker.getTypeOfSymbol(checker.tryGetMemberInModuleExports("default", module));
}

function attributeTarget(tag, use) {
  if (!Array.isArray(tag)) return tag === "external" ? tag : "unknown";
  const generated = [...components.keys()].find((key) => tag.some((t) => !t.line && t.path === relative(components.get(key).file)));
  if (!generated) return "unknown";
  const source = program.getSourceFile(generated);
  const { symbols = [], tokens } = framework.declarationOf(use, typeOfComponent(generated), source, { checker, find });
  return summary([...symbols.flatMap((symbol) => targetsOf(symbol)), ...tokens.filter(Boolean).map(placeOf)]);
}

function* rowsOf(generated, component) {
  const tags = new Map();
  for (const use of component.uses) {
    let { kind } = use;
    let target;
    const place = { path: relative(component.file), line: lineAt(component.text, use.offset), name: use.name };
    if (kind === "prop" || kind === "event") {
      target = attributeTarget(tags.get(use.tag), use);
    } else {
      const folded = (text) => (kind === "name" ? text : text.replace(/-|.*\./g, "").toLowerCase());
      const tokens = tokensAt(generated, use.offset).filter((token) => folded(token.text) === folded(use.name));
      const isKey = (token) => ts.isPropertyAssignment(token.parent) && token.parent.name === token;
      const used = kind === "name" ? tokens.filter((token) => !isKey(token)) : tokens;
      const fields = summary(kind === "name" ? tokens.flatMap(expectedFields) : []);
      if (Array.isArray(fields)) yield { ...place, kind: "key", target: fields };
      if (!used.length && kind === "name") continue;
      if (kind === "name" && /(?<!\.)\.\s*$/.test(component.text.slice(use.offset - 40, use.offset))) kind = "member";
      const onInstance = component.seesOnlyInstance && used.some((token) => token.parent.getText() === `__VLS_ctx.${use.name}`);
      const instance = onInstance && typeOfComponent(generated).getConstructSignatures()[0]?.getReturnType();
      const symbols = instance ? [instance.getProperty(use.name)] : used.map(symbolOf);
      const registry = kind === "directive" && find(program.getSourceFile(generated), (node) => nameOf(node) === "__VLS_directivesOption");
      if (registry) symbols.push(checker.getTypeAtLocation(registry).getProperties().find((key) => folded(`v${key.name}`) === folded(use.name)));
      target = summary(symbols.flatMap((symbol) => targetsOf(symbol)));
      tags.set(use.offset, target);
    }
    yield { ...place, kind, target };
  }
}

const files = [...components.values()].map((component) => relative(component.file));
console.log(JSON.stringify({ ...JSON.parse(header), framework: name, oracle: `${framework.oracle}, typescript ${ts.version}`, files }));
for (const [generated, component] of components) {
  for (const row of rowsOf(generated, component)) console.log(JSON.stringify(row));
}
