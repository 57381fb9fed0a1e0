package dev.giveway.service.events;

import dev.giveway.GivewayException;
import dev.giveway.internal.text.Texts;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Accepts events by entity and type. */
public record EventFilter(Set<EventType> types) implements Predicate<Event> {
  public static final EventFilter ALL = of(List.of(), List.of());

  /**
   * Accepts events that have one of the entities and one of the types. An empty list allows any.
   */
  public static EventFilter of(List<String> entities, List<String> types) {
    Set<EventType> accepted = findMatchingTypes("entity", entities, EventType::entity);
    accepted.retainAll(findMatchingTypes("event type", types, EventType::word));
    if (accepted.isEmpty()) {
      throw GivewayException.refused(
          "No event has one of the entities " + entities + " and one of the types " + types + ".");
    }
    return new EventFilter(Set.copyOf(accepted));
  }

  private static Set<EventType> findMatchingTypes(
      String kind, List<String> names, Function<EventType, String> nameOf) {
    Map<String, List<EventType>> known =
        Stream.of(EventType.values())
            .collect(Collectors.groupingBy(nameOf, TreeMap::new, Collectors.toList()));
    Set<EventType> found =
        names.isEmpty() ? EnumSet.allOf(EventType.class) : EnumSet.noneOf(EventType.class);
    for (String name : names) {
      List<EventType> named = known.get(name.strip().toLowerCase(Locale.ROOT));
      if (named == null) {
        throw Texts.createUnknownNameException(kind, name, known.keySet());
      }
      found.addAll(named);
    }
    return found;
  }

  @Override
  public boolean test(Event event) {
    return types.contains(event.type());
  }
}
