package dev.giveway.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import java.util.LinkedHashMap;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON binding for stored files and command output. Thread-safe.
 *
 * <p>Record components and fields are bound by name, in declaration order; getters are not bound.
 * An empty {@code Optional} is null, an enum constant is its name, a time or duration is ISO-8601
 * text, and a value type such as {@code InstantTime} is its {@code @JsonValue}.
 */
public final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .changeDefaultVisibility(visibility ->
              visibility
                  .withFieldVisibility(Visibility.ANY)
                  .withGetterVisibility(Visibility.NONE)
                  .withIsGetterVisibility(Visibility.NONE))
          .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
          .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
          // A file from another release can have more properties, or fewer.
          .disable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();
  private static final ObjectWriter SORTED_KEY_WRITER =
      MAPPER.writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private Json() {}

  /** Returns a mutable map with the given entries, in that order. */
  public static Map<String, Object> object(Object... namesAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return object;
  }

  /** Formats {@code value} as one line, with map entries in iteration order. */
  public static String toText(Object value) {
    return MAPPER.writeValueAsString(value);
  }

  /** Encodes {@code value} for storage: one line and a line break, with map keys sorted. */
  public static byte[] encode(Object value) {
    return (SORTED_KEY_WRITER.writeValueAsString(value) + "\n").getBytes(UTF_8);
  }

  /**
   * Parses {@code content} as one value of {@code type}.
   *
   * @throws IllegalArgumentException if it is malformed, null, or does not match {@code type}
   */
  public static <T> T decode(byte[] content, Class<T> type) {
    T value;
    try {
      value = MAPPER.readValue(content, type);
    } catch (JacksonException e) {
      throw new IllegalArgumentException(e.getOriginalMessage(), e);
    }
    if (value == null) {
      throw new IllegalArgumentException("expected a JSON object, got null");
    }
    return value;
  }
}
