// This stub tells the resolver how values pass through the standard containers and smart pointers, and gives the types
// that choose an overload. The C++ adapter reads it. A type inherits from the types that it converts to best.

class Primitive {};
class Double : Primitive {};
class Long : Double {};
class Int : Long {};
class Char : Int {};
class Bool : Int {};

class string_view { Long size(); Long length(); Chars data(); };
class string : string_view { Chars c_str(); string substr(); string operator+(...); Char operator[](...); Bool empty(); };
class Chars : string { Char operator*(); Chars operator+(...); };
string to_string();
Long strlen();

template <class T> T move(T value);
template <class T> T forward(T value);
template <class T> T ref(T value);
template <class T> T min(T a);
template <class T> T max(T a);
template <class T> using function = T;

template <class T> class unique_ptr { T operator->(); T operator*(); T operator[](...); T* get(); T* release(); };
template <class T> class shared_ptr : unique_ptr<T> {};
template <class T> class auto_ptr : unique_ptr<T> {};
template <class T> class weak_ptr { shared_ptr<T> lock(); };
template <class T> class optional { T operator->(); T operator*(); T value(); T value_or(); };
template <class T> class atomic { T load(); };
template <class T> class reference_wrapper { T get(); };
template <class T> class tuple {};
template <class A, class B> class pair { A first; B second; };

template <class T> class Iterator { T operator->(); T operator*(); };
template <class T> class vector {
  using iterator = Iterator<T>; using const_iterator = Iterator<T>;
  Iterator<T> begin(); Iterator<T> end(); Iterator<T> rbegin(); Iterator<T> cbegin(); Iterator<T> find();
  T operator[](...); T at(); T front(); T back(); T top(); T* data(); T emplace_back(); Long size(); Bool empty();
};
template <class T> using array = vector<T>;
template <class T> using deque = vector<T>;
template <class T> using list = vector<T>;
template <class T> using span = vector<T>;
template <class T> using set = vector<T>;
template <class T> using unordered_set = vector<T>;
template <class T> using stack = vector<T>;
template <class T> using queue = vector<T>;
template <class T> using priority_queue = vector<T>;
template <class K, class V> class map : vector<pair<K, V>> { V operator[](...); V at(); };
template <class K, class V> using unordered_map = map<K, V>;
template <class K, class V> using multimap = map<K, V>;
