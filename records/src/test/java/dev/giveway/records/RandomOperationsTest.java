package dev.giveway.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Applies seeded operations on a table and on a plain map from partition and key to ordering
 * values.
 */
class RandomOperationsTest {
  @TempDir Path directory;

  private record Trip(String key, String city, int ts, boolean marked) {
    String getLocation() {
      return city + " " + key;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void theTableAgreesWithAMap(int seed) {
    Random random = new Random(seed);
    TestTable t =
        new TestTable(
            directory,
            TestTable.BY_CITY.withHudiProperty(
                "hoodie.populate.meta.fields", String.valueOf(seed % 2 == 0)));
    Map<String, List<Integer>> model = new HashMap<>();
    int size = 0;
    for (int step = 0; step < 30; step++) {
      List<Trip> batch =
          Stream.generate(() ->
                  new Trip(
                      "k" + random.nextInt(12),
                      "c" + random.nextInt(2),
                      random.nextInt(9),
                      random.nextInt(8) == 0))
              .limit(1 + random.nextInt(12))
              .toList();
      WriteResult result =
          apply(random.nextInt(10), batch, t.writer.maxFileRows(2 + random.nextInt(6)), model);
      List<String> expected =
          model.entrySet().stream()
              .flatMap(e -> e.getValue().stream().map(ts -> e.getKey() + " " + ts))
              .sorted()
              .toList();
      assertThat(t.readColumns("city", "id", "ts"))
          .as("seed %d, step %d", seed, step)
          .isEqualTo(expected);
      assertThat(size + result.inserted() - result.deleted()).isEqualTo(expected.size());
      size = expected.size();
    }
  }

  private static WriteResult apply(
      int choice, List<Trip> batch, TableWriter writer, Map<String, List<Integer>> model) {
    Input input =
        TestTable.createTrips(
            batch.stream()
                .map(r -> r.key + " " + r.ts + " " + r.city + (r.marked ? " v x" : ""))
                .toArray(String[]::new));
    if (choice < 5) {
      batch.stream()
          .collect(Collectors.toMap(Trip::getLocation, r -> r, (a, b) -> b.ts >= a.ts ? b : a))
          .forEach((location, trip) -> {
            int stored =
                model.getOrDefault(location, List.of()).stream().max(Integer::compare).orElse(-1);
            model.put(
                location,
                stored > trip.ts ? List.of(stored) : trip.marked ? List.of() : List.of(trip.ts));
          });
      return writer.upsert(input);
    } else if (choice == 5) {
      batch.forEach(trip -> model.remove(trip.getLocation()));
      return writer.delete(input);
    }
    List<Trip> kept = batch.stream().filter(trip -> !trip.marked).toList();
    if (choice == 6) {
      kept.forEach(trip -> model.keySet().removeIf(location -> location.startsWith(trip.city)));
    }
    kept.forEach(trip ->
        model.merge(
            trip.getLocation(),
            List.of(trip.ts),
            (a, b) -> Stream.concat(a.stream(), b.stream()).toList()));
    return choice == 6 ? writer.overwrite(input) : writer.insert(input);
  }
}
