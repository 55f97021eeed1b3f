# Print the method that Ruby finds for each call that a project's own tests run.
#
#     ruby_calls.rb FOLDER[,FOLDER...] TEST_COMMAND
#
# It rewrites the folders' files in place, so run it in a copy. Each call first hands its receiver to ruby_trace.rb,
# which is many times faster than a TracePoint and knows the line of the call's name. No line moves.

require "json"
require "tmpdir"

class Instrumenter
  Node = RubyVM::AbstractSyntaxTree::Node
  NAME = /\A[[:alpha:]_]\w*[?!=]?\z/

  def initialize(path, sites)
    @path, @sites, @source, @insertions = path, sites, File.binread(path), []
    @line_starts = @source.each_line.reduce([0]) { |starts, line| starts << starts.last + line.size }
  end

  def run
    visit(RubyVM::AbstractSyntaxTree.parse_file(@path), nil, nil)
    rewritten = @source.dup
    @insertions.sort_by { |offset, rank, _| [offset, rank] }.reverse_each { |offset, _, text| rewritten.insert(offset, text) }
    RubyVM::InstructionSequence.compile(rewritten.dup.force_encoding("UTF-8"))
    File.binwrite(@path, rewritten)
    true
  rescue SyntaxError, ArgumentError
    warn "#{@path} is not traced"
    false
  end

  private

  def visit(node, parent, method)
    return if !node.is_a?(Node) || node.type == :DEFINED

    whole = parent&.type == :ITER && range(parent.children[0]) == range(node) ? parent : node
    case node.type
    when :VCALL, :FCALL
      on_self(whole, node.children[0], node.first_lineno) unless @source[range(node).last - 1] == ":"
    when :CALL, :QCALL, :ATTRASGN then on_receiver(node, whole)
    when :SUPER, :ZSUPER then on_self(whole, method.children[-2], node.first_lineno, method.first_lineno) if method
    when :DEFN, :DEFS then method = node
    end
    node.children.each { |child| visit(child, node, method) }
  end

  def on_self(node, name, line, overriding_line = nil)
    wrap(node, "($call_trace.note(#{add_site(name, line, overriding_line)},self);", ")") if name.match?(NAME)
  end

  def on_receiver(node, whole)
    receiver, name, arguments = node.children
    written = /(?:\.|::)(?:\s|#.*\n)*\K#{Regexp.escape(name.to_s.chomp("="))}/n if name.match?(NAME)
    position = written && @source.index(written, range(receiver).last)
    return unless position && position < range(node).last

    line = @line_starts.bsearch_index { |start| start > position }
    if receiver.type != :SELF
      wrap(receiver, "$call_trace.note(#{add_site(name, line)},(", "))")
    elsif node.type != :ATTRASGN || arguments # A private method can be called only on a literal `self`.
      on_self(whole, name, line)
    end
  end

  def add_site(name, line, overriding_line = nil)
    (@sites << { path: @path, line: line, name: name, overriding_line: overriding_line }).size - 1
  end

  # At one offset, closing comes before opening, and the outer call is visited first.
  def wrap(node, before, after)
    start, stop = range(node)
    @insertions << [start, @insertions.size, before] << [stop, -@insertions.size, after]
  end

  def range(node)
    [@line_starts[node.first_lineno - 1] + node.first_column, @line_starts[node.last_lineno - 1] + node.last_column]
  end
end

$VERBOSE = nil
folders, command = ARGV
sites = []
files = Dir.glob("{#{folders}}/**/*.rb").sort.select { |path| Instrumenter.new(path, sites).run }
found = Hash.new { |hash, id| hash[id] = [] }
Dir.mktmpdir do |work|
  File.write("#{work}/sites.json", JSON.generate(sites))
  options = "-r#{File.expand_path("ruby_trace.rb", __dir__)}"
  system({ "CALL_TRACE" => work, "CALL_TRACE_ROOT" => Dir.pwd, "RUBYOPT" => options }, command, out: :err)
  Dir.glob("#{work}/*.trace").each { |path| Marshal.load(File.binread(path)).each { |id, seen| found[id] |= seen } }
end

puts JSON.generate(oracle: "a trace of the tests under ruby #{RUBY_VERSION}", files: files)
found.sort.each do |id, seen|
  places = seen.grep(Array).sort.map { |path, line| { path: path, line: line } }
  target = places.any? ? places : seen.include?(:external) && !seen.include?(:unknown) ? "external" : "unknown"
  name = seen.grep(String).min_by { |constructor| [constructor == "initialize" ? 0 : 1, constructor] }
  puts JSON.generate(sites[id].slice(:path, :line, :name).merge({ name: name }.compact, target: target))
end
