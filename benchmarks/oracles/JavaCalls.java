// Print the calls in the .java files under the current folder, as javac resolves them.
//
//     java JavaCalls.java [JAVAC_OPTION...]

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

public class JavaCalls extends TreePathScanner<Void, Void> {
    static final Path ROOT = Path.of("").toAbsolutePath();
    static final Map<Element, String> PLACES = new HashMap<>();
    static final List<Runnable> ROWS = new ArrayList<>(); // Printed once every declaration has its place.
    static Trees trees;
    final CompilationUnitTree unit;
    final String source;

    JavaCalls(CompilationUnitTree unit) throws IOException {
        this.unit = unit;
        this.source = unit.getSourceFile().getCharContent(true).toString();
    }

    public static void main(String[] arguments) throws IOException {
        var files = Files.walk(ROOT).filter(p -> p.toString().endsWith(".java") && !p.endsWith("module-info.java")).sorted().toList();
        var options = new ArrayList<>(List.of("-proc:none", "-nowarn", "-XDshould-stop.ifError=FLOW"));
        options.addAll(List.of(arguments));
        var compiler = ToolProvider.getSystemJavaCompiler();
        var sources = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8).getJavaFileObjectsFromPaths(files);
        var task = (JavacTask) compiler.getTask(null, null, null, options, null, sources);
        trees = Trees.instance(task);
        var units = task.parse();
        task.analyze();
        for (var unit : units) new JavaCalls(unit).scan(unit, null);
        var names = files.stream().map(file -> "\"" + ROOT.relativize(file) + "\"").toList();
        System.out.printf("{\"oracle\":\"javac %s\",\"files\":%s}%n", System.getProperty("java.version"), names);
        ROWS.forEach(Runnable::run);
    }

    @Override public Void visitClass(ClassTree tree, Void unused) {
        if (!tree.getSimpleName().isEmpty()) declare(tree.getSimpleName(), tree.getModifiers());
        return super.visitClass(tree, unused);
    }

    @Override public Void visitMethod(MethodTree tree, Void unused) {
        if (end(tree) < 0) return null; // A constructor that javac added.
        if (tree.getReturnType() != null) declare(tree.getName(), tree.getReturnType());
        else declare(((ClassTree) getCurrentPath().getParentPath().getLeaf()).getSimpleName(), tree.getModifiers());
        return super.visitMethod(tree, unused);
    }

    @Override public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
        call(tree.getMethodSelect(), trees.getElement(child(tree.getMethodSelect())), null, tree.getArguments());
        return super.visitMethodInvocation(tree, unused);
    }

    @Override public Void visitNewClass(NewClassTree tree, Void unused) {
        Tree type = tree.getIdentifier() instanceof ParameterizedTypeTree generic ? generic.getType() : tree.getIdentifier();
        Element made = trees.getElement(child(type)), constructor = trees.getElement(getCurrentPath());
        if (tree.getClassBody() != null && constructor != null) { // An anonymous class: follow its super(...).
            constructor = made;
            if (made != null && made.getKind().isClass() && tree.getClassBody().getMembers().stream().findFirst().orElse(null) instanceof MethodTree added
                    && added.getBody().getStatements().get(0) instanceof ExpressionStatementTree first) {
                constructor = trees.getElement(child(first.getExpression()));
            }
        }
        call(type, constructor, made, tree.getArguments());
        return super.visitNewClass(tree, unused);
    }

    void declare(Name name, Tree before) {
        var token = Pattern.compile("(?<![\\w$])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(source);
        token.find((int) Math.max(end(before), trees.getSourcePositions().getStartPosition(unit, getCurrentPath().getLeaf())));
        PLACES.put(trees.getElement(getCurrentPath()), "{" + place(token.start()) + "}");
    }

    void call(Tree callee, Element chosen, Element made, List<? extends Tree> arguments) {
        if (end(callee) < 0) return; // An implicit super(), or an enum constant.
        String name = callee instanceof MemberSelectTree member ? member.getIdentifier().toString() : callee.toString();
        String site = place(end(callee) - 1);
        boolean guessed = arguments.stream().map(a -> trees.getTypeMirror(child(a))).anyMatch(t -> t != null && t.getKind() == TypeKind.ERROR);
        ROWS.add(() -> System.out.printf("{%s,\"name\":\"%s\",\"target\":%s}%n", site, name, target(chosen, made, guessed)));
    }

    static String target(Element chosen, Element made, boolean guessed) {
        if (chosen == null || chosen.asType().getKind() == TypeKind.ERROR) return "\"unknown\"";
        if (!(chosen instanceof ExecutableElement)) {
            if (chosen != made) return "\"unknown\"";
            return PLACES.containsKey(made) ? "[" + PLACES.get(made) + "]" : "\"external\"";
        }
        Element owner = chosen.getEnclosingElement();
        boolean constructs = chosen.getKind() == ElementKind.CONSTRUCTOR;
        var overloads = owner.getEnclosedElements().stream()
                .filter(member -> member.getKind() == chosen.getKind() && member.getSimpleName().equals(chosen.getSimpleName())).toList();
        var places = Stream.concat(constructs ? Stream.of(owner) : Stream.empty(), overloads.stream()).map(PLACES::get).filter(Objects::nonNull).toList();
        if (guessed && overloads.size() > 1 && !places.isEmpty()) return "\"unknown\"";
        if (places.isEmpty() || !constructs && !PLACES.containsKey(chosen)) return "\"external\"";
        return places + (places.size() > 1 && PLACES.containsKey(chosen) ? ",\"exact\":" + PLACES.get(chosen) : "");
    }

    TreePath child(Tree tree) { return new TreePath(getCurrentPath(), tree); }

    long end(Tree tree) { return trees.getSourcePositions().getEndPosition(unit, tree); }

    String place(long offset) {
        return "\"path\":\"%s\",\"line\":%d".formatted(ROOT.relativize(Path.of(unit.getSourceFile().toUri())), unit.getLineMap().getLineNumber(offset));
    }
}
