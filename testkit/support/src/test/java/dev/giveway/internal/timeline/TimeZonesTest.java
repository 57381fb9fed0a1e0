package dev.giveway.internal.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeZonesTest extends StoreScenario {
  /** The same clock, on a machine in another zone. */
  private Environment createEnvironment(String zone) {
    return (Environment)
        java.lang.reflect.Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Environment.class},
            (self, method, arguments) ->
                method.getName().equals("zone")
                    ? ZoneId.of(zone)
                    : method.invoke(clock, arguments));
  }

  @ParameterizedTest
  @CsvSource({
    "UTC, '', 202706010000",
    "UTC, Asia/Tokyo, 202706010000",
    "LOCAL, Europe/Paris, 202706010200"
  })
  void machinesInThreeZonesUseTheTablesZone(String timezone, String recorded, String minute) {
    Storage testStorage = new MemoryStorage(clock);
    createStore(testStorage, timezone, recorded);
    for (String zone : List.of("Asia/Tokyo", "America/Los_Angeles", "Asia/Kathmandu")) {
      clock.advance(Duration.ofSeconds(1));
      TableStore machine = openStore(testStorage, createEnvironment(zone));
      InstantTime time = requestInstant(machine);
      assertThat(time.value()).startsWith(minute);
      assertThat(time.moment(machine.getZone())).contains(clock.now());
    }
  }

  @Test
  void twoTablesInOneProcessKeepTheirOwnZones() {
    TableStore tokyo = createStore(new MemoryStorage(clock), "LOCAL", "Asia/Tokyo");
    assertThat(requestInstant(tokyo).value()).isEqualTo("20270601090000000");
    assertThat(requestInstant(store).value()).isEqualTo("20270601000000000");
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Paris, 2027-10-31T01:00:00Z",
    "Europe/Paris, 2028-03-26T01:00:00Z",
    "Australia/Lord_Howe, 2028-04-01T15:00:00Z"
  })
  void timesRiseThroughADaylightSavingChangeAndRejoinTheClock(String zone, Instant change) {
    TableStore local = createStore(new MemoryStorage(clock), "LOCAL", zone);
    assertThat(local.getZone().getRules().nextTransition(change.minusSeconds(1)).getInstant())
        .isEqualTo(change);
    clock.shiftWallClock(Duration.between(clock.now(), change.minusSeconds(1801)));
    List<InstantTime> times = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      clock.shiftWallClock(Duration.ofMinutes(10));
      times.add(requestInstant(local));
    }
    assertThat(times).isSorted().doesNotHaveDuplicates();
    assertThat(times.get(11).moment(local.getZone())).contains(clock.now());
    assertThat(clock.elapsed()).as("time spent waiting").isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"20270601090000000", "99991231235959999", "99999999999999999", "3"})
  void aTimeFarAheadIsNamedAtOnceAndStopsOnlyChanges(String time) {
    storage.put(
        store.getLayout().getTimelineDirectory().resolve(time + "_" + time + ".commit"), NOTHING);
    assertThatThrownBy(() -> requestInstant(store))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll("the commit " + time, "timeline.zone");
    assertThat(clock.elapsed()).isZero();
    assertThat(store.loadTimeline().instants()).hasSize(1);
  }
}
