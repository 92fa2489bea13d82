// Components, which are ordinary structs, and their combinations. See docs/typed-arrays.md.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// Declares the function object `name`. name(object, arguments...) calls the member functions of that name in
// the object's components, and is valid only if there is one that takes those arguments:
// - A member function may take `auto& earlier` first, which is the components before its own.
// - One that returns nothing runs after those of the earlier components.
// - One that returns a value runs in their place, and may call them through `earlier`.
#define VICINITY_METHOD(name)                                                 \
  struct name##Member {                                                       \
    template <typename Component, typename... Arguments>                      \
    static constexpr auto Call(Component& component, Arguments&... arguments) \
        -> decltype(component.name(arguments...)) {                           \
      return component.name(arguments...);                                    \
    }                                                                         \
  };                                                                          \
  inline constexpr ::vicinity::arrays::Method<name##Member> name {} /* NOLINT(*-parentheses) */

namespace vicinity::arrays {

// Whether an object has all these components: [](Has<Position, Velocity> auto& object) { ... }.
template <typename Object, typename... Components>
concept Has = (std::derived_from<std::remove_cvref_t<Object>, Components> && ...);

// Whether a VICINITY_METHOD can be called on an object with such arguments.
template <typename Object, const auto& kMethod, typename... Arguments>
concept Can = std::invocable<decltype(kMethod), Object&, Arguments&...>;

// What a component expects of those before it: `using Needs = arrays::Needs<...>`, each a component or an
// Exposed method.
template <typename... Each>
struct Needs {};

template <const auto& kMethod, typename... Arguments>
struct Exposed {};

// A component that holds objects. Unless it has a method of the name itself, as a struct derived from it may,
// each method that returns nothing goes on to them.
template <typename Child>
struct Children {
  using ChildType = Child;
  std::vector<Child> children;
};

namespace detail {

template <typename T, typename... List>
inline constexpr size_t kCount = (size_t{std::is_same_v<T, List>} + ... + 0);

template <typename Model, typename T>
using ConstLike = std::conditional_t<std::is_const_v<Model>, const T, T>;

template <typename Earlier, typename Need>
inline constexpr bool kMeets = Has<Earlier, Need>;
template <typename Earlier, const auto& kMethod, typename... Arguments>
inline constexpr bool kMeets<Earlier, Exposed<kMethod, Arguments...>> = Can<Earlier, kMethod, Arguments...>;

// A function of its own, so that the compiler names the two just above the message.
template <typename Component, typename Need, bool kIsMet>
constexpr bool CheckNeed() {
  static_assert(kIsMet,
                "vicinity: no earlier component meets this Need of this Component. Add one before it.");
  return true;
}

template <typename Component, typename Earlier, typename... Each>
constexpr bool CheckNeeds(Needs<Each...> /*needs*/) {
  return (CheckNeed<Component, Each, kMeets<Earlier, Each>>() && ...);
}

template <typename Component>
constexpr auto NeedsOf() {
  if constexpr (requires { typename Component::Needs; }) {
    return typename Component::Needs{};
  } else {
    return Needs<>{};
  }
}

// A combination is a chain of base classes, so the components before any one of them are an object too.
struct NoComponents {
  NoComponents() = default;
  template <typename... Parts>
  constexpr explicit NoComponents(const std::tuple<Parts&...>& /*parts*/) {}
};

template <typename Earlier, typename Last>
struct Link : Earlier, Last {
  static_assert(CheckNeeds<Last, Earlier>(NeedsOf<Last>()));
  using EarlierComponents = Earlier;
  using LastComponent = Last;

  constexpr Link()

      : Earlier(), Last() {}
  template <typename... Parts>
  constexpr explicit Link(const std::tuple<Parts&...>& parts)
      : Earlier(parts), Last(std::move(std::get<Last&>(parts))) {}
};

template <typename Earlier, typename... Components>
struct Chain {
  using Type = Earlier;
};
template <typename Earlier, typename First, typename... Rest>
struct Chain<Earlier, First, Rest...> : Chain<Link<Earlier, First>, Rest...> {};

template <typename... Components>
struct ChainOf {
  static constexpr bool kDistinct = ((kCount<Components, Components...> == 1) && ...);
  static_assert(kDistinct, "vicinity: a combination may have each component only once.");
  using Type =
      typename std::conditional_t<kDistinct, Chain<NoComponents, Components...>, Chain<NoComponents>>::Type;
};

template <typename T>
concept Linked = requires { typename T::LastComponent; };
template <typename T>
using EarlierOf = ConstLike<T, typename T::EarlierComponents>;
template <typename T>
using LastOf = ConstLike<T, typename T::LastComponent>;

template <typename Member, typename... Arguments>
concept Takes = requires(Arguments&... arguments) { Member::Call(arguments...); };

}  // namespace detail

// A struct with the members of all these components and nothing else: no pointer, no tag, no virtual table.
template <typename... Components>
struct Combined : detail::ChainOf<Components...>::Type {
  using Parts = std::tuple<Components...>;

  Combined() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): it is, whenever it takes one argument.
  constexpr explicit(sizeof...(Components) == 1) Combined(Components... parts)
      : detail::ChainOf<Components...>::Type(std::tie(parts...)) {}
};

template <typename... Components>
Combined(Components...) -> Combined<Components...>;

// One component of an object, for when two have members of the same name.
template <typename Component, Has<Component> Object>
constexpr detail::ConstLike<Object, Component>& Get(Object& object) {
  return static_cast<detail::ConstLike<Object, Component>&>(object);
}

// The type of a VICINITY_METHOD. A struct that is not a combination counts as its own only component.
template <typename Member>
class Method {
  template <typename Object, typename... Arguments>
  static constexpr bool ReachesChildren() {
    if constexpr (requires { typename Object::ChildType; }) {
      using Child = detail::ConstLike<Object, typename Object::ChildType>;
      if constexpr (IsValid<Child, Arguments...>())
        return std::is_void_v<decltype(Run(std::declval<Child&>(), std::declval<Arguments&>()...))>;
    }
    return false;
  }

  template <typename Component, typename Earlier, typename... Arguments>
  static constexpr bool Answers() {
    if constexpr (detail::Takes<Member, Component, Earlier, Arguments...> ||
                  detail::Takes<Member, Component, Arguments...>) {
      return true;
    } else {
      return ReachesChildren<Component, Arguments...>();
    }
  }

  template <typename Object, typename... Arguments>
  static constexpr bool IsValid() {
    if constexpr (detail::Linked<Object>) {
      return Answers<detail::LastOf<Object>, detail::EarlierOf<Object>, Arguments...>() ||
             IsValid<detail::EarlierOf<Object>, Arguments...>();
    } else {
      return Answers<Object, const detail::NoComponents, Arguments...>();
    }
  }

  template <typename Component, typename Earlier, typename... Arguments>
  static constexpr decltype(auto) RunOne(Component& component, Earlier& earlier, Arguments&... arguments) {
    if constexpr (detail::Takes<Member, Component, Earlier, Arguments...>) {
      return Member::Call(component, earlier, arguments...);
    } else if constexpr (detail::Takes<Member, Component, Arguments...>) {
      return Member::Call(component, arguments...);
    } else {
      for (auto& child : component.children) Run(child, arguments...);
    }
  }

  template <typename Object, typename... Arguments>
  static constexpr decltype(auto) Run(Object& object, Arguments&... arguments) {
    if constexpr (detail::Linked<Object>) {
      using Earlier = detail::EarlierOf<Object>;
      using Last = detail::LastOf<Object>;
      Earlier& earlier = object;
      if constexpr (Answers<Last, Earlier, Arguments...>()) {
        Last& last = object;
        if constexpr (std::is_void_v<decltype(RunOne(last, earlier, arguments...))> &&
                      IsValid<Earlier, Arguments...>()) {
          static_cast<void>(Run(earlier, arguments...));
        }
        return RunOne(last, earlier, arguments...);
      } else {
        return Run(earlier, arguments...);
      }
    } else {
      const detail::NoComponents none;
      return RunOne(object, none, arguments...);
    }
  }

 public:
  // Several components may get the arguments, so none is moved from.
  template <typename Object, typename... Arguments>
    requires(IsValid<Object, std::remove_reference_t<Arguments>...>())
  constexpr decltype(auto) operator()(Object& object, Arguments&&... arguments) const {
    return Run(object, arguments...);
  }
};

namespace detail {

template <typename Component, typename From, typename... Given>
constexpr Component Pick(From& from, Given&... given) {
  if constexpr (kCount<Component, Given...> == 1) {
    return std::move(std::get<Component&>(std::tie(given...)));
  } else if constexpr (Has<From, Component>) {
    return std::move(Get<Component>(from));
  } else {
    static_assert(std::default_initializable<Component>,
                  "vicinity: this Component has no default, so the conversion must be given one.");
    return Component();
  }
}

template <typename To, typename... Components, typename From, typename... Given>
constexpr To Assemble(std::type_identity<std::tuple<Components...>> /*parts*/, From& from, Given&... given) {
  static_assert(((kCount<Given, Components...> == 1 && kCount<Given, Given...> == 1) && ...),
                "vicinity: a conversion takes only components of the new combination, each once.");
  if constexpr (std::is_aggregate_v<To>) {
    return To{Combined<Components...>(Pick<Components>(from, given...)...)};
  } else {
    return To(Pick<Components>(from, given...)...);
  }
}

}  // namespace detail

// Makes the combination `To`. Each component is one of `given`, else that of `from`, else the default.
template <typename To, typename From, typename... Given>
constexpr To Convert(From from, Given... given) {
  return detail::Assemble<To>(std::type_identity<typename To::Parts>{}, from, given...);
}

}  // namespace vicinity::arrays
