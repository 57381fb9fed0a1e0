package dev.giveway.service.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CronScheduleTest {
  private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "30 2 * * *|2027-03-27T02:30:01+01:00|2027-03-28T03:00+02:00 2027-03-29T02:30+02:00",
        "0,30 2,3 * * *|2027-03-28T00:00+01:00|2027-03-28T03:00+02:00 2027-03-28T03:30+02:00",
        "30 * * * *|2027-03-28T01:30+01:00|2027-03-28T03:30+02:00",
        "30 2 * * *|2027-10-31T00:00+02:00|2027-10-31T02:30+02:00 2027-11-01T02:30+01:00",
        "30 2 * * *|2027-10-31T02:10+01:00|2027-11-01T02:30+01:00",
        "0 */2 * * *|2027-10-31T01:00+02:00|2027-10-31T02:00+02:00 2027-10-31T04:00+01:00",
        "*/30 * * * *|2027-10-31T02:00+02:00|2027-10-31T02:30+02:00 2027-10-31T02:00+01:00 2027-10-31T02:30+01:00",
        "0 0 29 2 *|2028-03-01T00:00+01:00|2032-02-29T00:00+01:00"
      })
  void timesAcrossTransitions(String cron, OffsetDateTime after, String expected) {
    List<Instant> times =
        Stream.of(expected.split(" ")).map(time -> OffsetDateTime.parse(time).toInstant()).toList();
    assertThat(streamTimes(cron, after.toInstant(), PARIS).limit(times.size())).isEqualTo(times);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Europe/Paris",
        "America/New_York",
        "America/Santiago",
        "Australia/Lord_Howe",
        "Antarctica/Troll"
      })
  void dailyScheduleRunsOnceOnEachDayOfAYear(ZoneId zone) {
    LocalDate first = LocalDate.of(2027, 1, 1);
    for (String time : List.of("0 0", "30 0", "0 1", "45 1", "0 2", "15 2", "0 3", "30 23")) {
      assertThat(
              streamTimes(
                      time + " * * *", first.atStartOfDay(zone).toInstant().minusMillis(1), zone)
                  .limit(365)
                  .map(due -> LocalDate.ofInstant(due, zone)))
          .as(time)
          .isEqualTo(first.datesUntil(first.plusYears(1)).toList());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SUN-THU|12347", "sun-thu|12347", "0-4|12347", "7-4|12347", "FRI-MON|1567", "SAT-SUN|67",
        "MON-FRI|12345", "5-7|567", "0-7|1234567", "MON-SUN|1234567", "SUN-SUN|7", "SUN-SAT/2|2467",
        "SUN-MON,FRI-SAT|1567", "*/2|2467", "0|7", "7|7", "SUN,WED|37"
      })
  void daysOfTheWeek(String field, String expectedIsoDays) {
    assertThat(
            streamTimes("0 12 * * " + field, Instant.parse("2027-01-20T00:00:00Z"), ZoneOffset.UTC)
                .limit(30)
                .map(due -> due.atZone(ZoneOffset.UTC).getDayOfWeek())
                .map(DayOfWeek::getValue)
                .distinct()
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.joining()))
        .isEqualTo(expectedIsoDays);
  }

  private static Stream<Instant> streamTimes(String cron, Instant after, ZoneId zone) {
    CronSchedule schedule = CronSchedule.parse(cron);
    return Stream.iterate(after, time -> schedule.findNextTime(time, zone).orElseThrow()).skip(1);
  }
}
