# The types of the standard containers, and the names of the methods that every object has.
# Each comment is an inline RBS annotation. An alias has the type of the method above it.

class BasicObject
end

module Kernel
  #: () -> class
  def class; end
  #: () -> self
  def dup; end
  alias clone dup; alias freeze dup; alias itself dup; alias extend dup; alias presence dup
  #: () { (self) -> void } -> self
  def tap; end
  #: [U] () { (self) -> U } -> U
  def then; end
  alias yield_self then
  #: () -> String
  def to_s; end
  alias inspect to_s; alias format to_s; alias sprintf to_s; alias String to_s
  def p; end
  alias puts p; alias print p; alias pp p; alias warn p; alias raise p; alias fail p; alias require p
  alias require_relative p; alias load p; alias autoload p; alias loop p; alias lambda p; alias proc p; alias sleep p
  alias rand p; alias system p; alias exit p; alias abort p; alias catch p; alias throw p; alias caller p
  alias binding p; alias block_given? p; alias at_exit p; alias open p; alias gets p; alias Integer p; alias Float p
  alias Array p; alias Hash p; alias __method__ p; alias __dir__ p; alias == p; alias != p; alias === p; alias =~ p
  alias <=> p; alias eql? p; alias equal? p; alias hash p; alias nil? p; alias frozen? p; alias is_a? p
  alias kind_of? p; alias instance_of? p; alias respond_to? p; alias respond_to_missing? p; alias method_missing p
  alias send p; alias __send__ p; alias public_send p; alias method p; alias methods p; alias object_id p
  alias instance_eval p; alias instance_exec p; alias instance_variables p; alias instance_variable_get p
  alias instance_variable_set p; alias instance_variable_defined? p; alias singleton_class p
  alias define_singleton_method p; alias enum_for p; alias to_enum p; alias initialize_copy p
end

class Object
  include Kernel
end

class Module < Object
  #: () -> String
  def name; end
  #: () -> class
  def freeze; end
  alias itself freeze; alias extend freeze; alias include freeze; alias prepend freeze
  def class; end
  alias dup class; alias clone class; alias tap class; alias then class; alias < class; alias <= class; alias > class
  alias >= class; alias ancestors class; alias attr class; alias attr_reader class; alias attr_writer class
  alias attr_accessor class; alias alias_method class; alias define_method class; alias remove_method class
  alias undef_method class; alias private class; alias public class; alias protected class
  alias module_function class; alias private_constant class; alias private_class_method class; alias const_get class
  alias const_set class; alias const_defined? class; alias constants class; alias class_eval class
  alias module_eval class; alias class_exec class; alias instance_method class; alias instance_methods class
  alias method_defined? class; alias included class; alias extended class; alias prepended class; alias include? class
  alias refine class; alias using class
end

class Class < Module
  #: () -> instance
  def allocate; end
  def superclass; end
  alias inherited superclass; alias subclasses superclass
end

module Comparable
  def <; end
  alias <= <; alias > <; alias >= <; alias between? <; alias clamp <
end

# @rbs generic E
module Enumerable
  #: () { (E) -> void } -> self
  def each; end
  alias each_entry each; alias reverse_each each; alias cycle each; alias lazy each
  #: () { (E, Integer) -> void } -> self
  def each_with_index; end
  #: [U] () { (E) -> U } -> Array[U]
  def map; end
  alias collect map; alias filter_map map
  #: [U] () { (E) -> Array[U] } -> Array[U]
  def flat_map; end
  alias collect_concat flat_map
  #: () { (E) -> void } -> Array[E]
  def select; end
  alias filter select; alias find_all select; alias reject select; alias sort_by select; alias take_while select
  alias drop_while select; alias uniq select; alias to_a select; alias entries select; alias take select
  alias drop select; alias grep select; alias grep_v select; alias compact select; alias compact_blank select
  alias without select; alias excluding select
  #: () { (E, E) -> void } -> Array[E]
  def sort; end
  #: () { (E) -> void } -> E
  def find; end
  alias detect find; alias first find; alias min_by find; alias max_by find; alias sole find
  #: () { (E, E) -> void } -> E
  def min; end
  alias max min
  #: () { (E) -> void } -> untyped
  def any?; end
  alias all? any?; alias none? any?; alias one? any?; alias many? any?; alias count any?; alias sum any?
  alias find_index any?; alias include? any?; alias member? any?; alias tally any?; alias to_h any?; alias zip any?
  alias index_with any?
  #: () { (E) -> void } -> [Array[E], Array[E]]
  def partition; end
  #: [U] () { (E) -> U } -> Hash[U, Array[E]]
  def group_by; end
  #: [U] () { (E) -> U } -> Hash[U, E]
  def index_by; end
  #: () { (Array[E]) -> void } -> Array[Array[E]]
  def each_slice; end
  alias each_cons each_slice
  #: [U] (U) { (E, U) -> void } -> U
  def each_with_object; end
  #: [U] (U) { (U, E) -> void } -> U
  def inject; end
  alias reduce inject
  #: () -> Set[E]
  def to_set; end
end

# @rbs generic E
class Array
  include Enumerable #[E]
  #: () { (E) -> void } -> E
  def []; end
  alias at []; alias fetch []; alias last []; alias pop []; alias shift []; alias sample []; alias delete_at []
  #: () { (E) -> void } -> self
  def <<; end
  alias + <<; alias - <<; alias | <<; alias & <<; alias push <<; alias append <<; alias unshift <<; alias prepend <<
  alias insert <<; alias concat <<; alias reverse <<; alias rotate <<; alias shuffle <<; alias flatten <<
  alias union <<; alias difference <<; alias delete_if <<; alias keep_if <<; alias select! <<; alias reject! <<
  alias sort_by! <<; alias sort! <<; alias uniq! <<; alias compact! <<; alias map! <<; alias to_ary <<; alias clear <<
  #: () -> String
  def join; end
  #: () { (E) -> void } -> untyped
  def size; end
  alias length size; alias empty? size; alias index size; alias rindex size; alias delete size; alias []= size
end

# A list whose items are known by position.
# @rbs generic E
class Tuple < Array #[E]
end

# @rbs generic E
class Set
  include Enumerable #[E]
  #: () -> self
  def <<; end
  alias add <<; alias delete <<; alias merge <<; alias + <<; alias - <<; alias | <<; alias & <<
  def size; end
  alias length size; alias empty? size
end

# @rbs generic K
# @rbs generic V
class Hash
  include Enumerable #[[K, V]]
  #: () -> V
  def []; end
  alias fetch []; alias delete []
  #: () -> Array[K]
  def keys; end
  #: () -> Array[V]
  def values; end
  alias values_at values
  #: () { ([K, V]) -> void } -> self
  def each_pair; end
  alias select each_pair; alias filter each_pair; alias reject each_pair; alias delete_if each_pair
  alias keep_if each_pair; alias merge each_pair; alias merge! each_pair; alias update each_pair
  alias slice each_pair; alias except each_pair; alias compact each_pair
  #: () { (K) -> void } -> self
  def each_key; end
  alias transform_keys each_key
  #: () { (V) -> void } -> self
  def each_value; end
  #: [U] () { (V) -> U } -> Hash[K, U]
  def transform_values; end
  def []=; end
  alias key? []=; alias has_key? []=; alias size []=; alias length []=; alias empty? []=; alias dig []=
end

class Range
  include Enumerable
end

class String
  include Comparable
  #: () -> String
  def +; end
  alias * +; alias % +; alias strip +; alias chomp +; alias downcase +; alias upcase +; alias capitalize +
  alias sub +; alias gsub +; alias tr +; alias delete +; alias squeeze +; alias ljust +; alias rjust +; alias center +
  alias encode +; alias force_encoding +
  #: () -> Array[String]
  def split; end
  alias lines split; alias chars split
  #: () -> Symbol
  def to_sym; end
  #: () -> Integer
  def to_i; end
  alias size to_i; alias length to_i
end

class Symbol
end

class Numeric
  include Comparable
end

class Integer < Numeric
  #: () { (Integer) -> void } -> Array[Integer]
  def times; end
  alias upto times; alias downto times
end

class Float < Numeric; end
class Regexp; end
class Proc; end
class NilClass; end
class TrueClass; end
class FalseClass; end

class Struct
  def to_a; end
  alias to_h to_a; alias members to_a; alias each to_a; alias each_pair to_a; alias [] to_a; alias []= to_a
  alias dig to_a
end

class Data
  #: () -> self
  def with; end
  def to_h; end
  alias members to_h
end
