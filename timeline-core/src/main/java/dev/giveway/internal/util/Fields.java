package dev.giveway.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.giveway.internal.avro.SingleRecordDecoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a decoded Avro record or JSON object alike. A field that is absent reads as null. */
public final class Fields {
  private final @Nullable Object value;

  public Fields(@Nullable Object value) {
    this.value = value;
  }

  /** Decodes an Avro container with one record, under the schema that it carries. */
  public static Fields ofAvro(byte[] content) {
    return new Fields(SingleRecordDecoder.decode(content));
  }

  /** Parses one JSON object. */
  public static Fields ofJson(byte[] content) {
    return new Fields(Json.decode(content, Map.class));
  }

  /** Parses a file that holds nothing but a number, which counts from one. */
  public static long parseOrdinal(byte[] content) {
    String text = new String(content, UTF_8).strip();
    if (!text.matches("[1-9]\\d{0,17}")) {
      throw new IllegalArgumentException("it does not hold a number from 1 up");
    }
    return Long.parseLong(text);
  }

  public Fields get(String name) {
    return new Fields(value == null ? null : as(Map.class, "a record").get(name));
  }

  /** The value as maps, lists, text, numbers and booleans. */
  public Optional<Object> getRawValue() {
    return Optional.ofNullable(value);
  }

  /** Whether the field exists, even if it is null. */
  public boolean has(String name) {
    return value instanceof Map<?, ?> map && map.containsKey(name);
  }

  public boolean isPresent() {
    return value != null;
  }

  /** The text, which must be there. */
  public String asText() {
    return as(String.class, "text");
  }

  public String asTextOr(String fallback) {
    return value == null ? fallback : asText();
  }

  public boolean isTrue() {
    return value instanceof Boolean flag && flag;
  }

  /** The number, or zero. */
  public long asLong() {
    return value == null ? 0 : as(Number.class, "a number").longValue();
  }

  /** The elements of a list, or none. */
  public List<Fields> asList() {
    List<?> items = value == null ? List.of() : as(List.class, "a list");
    return items.stream().map(Fields::new).toList();
  }

  public List<String> asTextList() {
    return asList().stream().map(Fields::asText).toList();
  }

  /** The entries of a map in key order, or none. */
  public Map<String, Fields> asMap() {
    Map<String, Fields> entries = new TreeMap<>();
    Map<?, ?> map = value == null ? Map.of() : as(Map.class, "a map");
    map.forEach((key, entry) -> entries.put(String.valueOf(key), new Fields(entry)));
    return entries;
  }

  private <T> T as(Class<T> type, String kind) {
    if (!type.isInstance(requireNonNull(value, "a required field is missing"))) {
      throw new IllegalArgumentException("a field that should be " + kind + " is not");
    }
    return type.cast(value);
  }

  public Map<String, String> asTextMap() {
    Map<String, String> texts = new TreeMap<>();
    asMap().forEach((key, entry) -> texts.put(key, entry.asTextOr("")));
    return texts;
  }
}
