package dev.giveway.testkit.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Seeded rows. Inserted keys are always new, so no result depends on the layout of the files. */
final class RowGenerator {
  private static final List<String> CITIES = List.of("ams", "ber");

  private final Random random;
  private final List<String> addedColumns = new ArrayList<>();
  private int keyCount;
  private long version;

  RowGenerator(Random random) {
    this.random = random;
  }

  String pickCity() {
    return CITIES.get(random.nextInt(CITIES.size()));
  }

  int pickFare() {
    return random.nextInt(1000);
  }

  boolean hasAddedColumns() {
    return !addedColumns.isEmpty();
  }

  String addColumn() {
    addedColumns.add("c" + addedColumns.size());
    return addedColumns.get(addedColumns.size() - 1);
  }

  /** A query of new keys in every city. */
  String selectNewRows() {
    return selectRows(takeNewKeys(6));
  }

  /** A query of new keys in one city. */
  String selectNewRowsOfOneCity() {
    String city = pickCity();
    return selectRows(takeNewKeys(6).filter(key -> getCity(key).equals(city)));
  }

  /** A query of some recent keys, which may have been deleted, and one new key. */
  String selectChangedRows() {
    IntStream used = random.ints(Math.max(0, keyCount - 16), keyCount).distinct().limit(4);
    return selectRows(IntStream.concat(used, takeNewKeys(1)));
  }

  private IntStream takeNewKeys(int count) {
    keyCount += count;
    return IntStream.range(keyCount - count, keyCount);
  }

  private String selectRows(IntStream keys) {
    version++;
    String added =
        addedColumns.stream()
            .map(column -> ", 'v" + version + "' as " + column)
            .collect(Collectors.joining());
    return keys.mapToObj(
            key -> "('k%d', %dL, %dL, '%s')".formatted(key, pickFare(), version, getCity(key)))
        .collect(
            Collectors.joining(
                ", ",
                "select id, fare, ts" + added + ", city from values ",
                " as v(id, fare, ts, city)"));
  }

  private static String getCity(int key) {
    return CITIES.get(key % CITIES.size());
  }
}
