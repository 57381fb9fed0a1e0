package dev.giveway.service.jobs;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.giveway.GivewayException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A five-field cron expression. A local time that daylight saving skips is due when the gap ends.
 * One that occurs twice is due the first time only, unless the schedule runs in every hour.
 */
final class CronSchedule {
  private static final List<String> DAY_NAMES =
      List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");
  private static final String DAY = "([0-7]|" + String.join("|", DAY_NAMES) + ")";
  private static final Pattern DAY_RANGE =
      Pattern.compile("(?<![^,])" + DAY + "-" + DAY + "(?:/([1-7]))?(?![^,])");
  private static final int FIELD_COUNT = 5;

  private final ExecutionTime times;

  private CronSchedule(ExecutionTime times) {
    this.times = times;
  }

  static CronSchedule parse(String text) {
    try {
      String[] fields = text.strip().toUpperCase(Locale.ROOT).split("\\s+", -1);
      if (fields.length == FIELD_COUNT) {
        fields[FIELD_COUNT - 1] =
            DAY_RANGE.matcher(fields[FIELD_COUNT - 1]).replaceAll(CronSchedule::expandDayRange);
      }
      CronSchedule schedule =
          new CronSchedule(
              ExecutionTime.forCron(
                  new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX))
                      .parse(String.join(" ", fields))
                      .validate()));
      if (schedule.findNextTime(Instant.EPOCH, ZoneOffset.UTC).isEmpty()) {
        throw new IllegalArgumentException("that day never comes");
      }
      return schedule;
    } catch (RuntimeException e) {
      throw GivewayException.refused(
          "'" + text + "' is not a cron schedule such as '30 2 * * *': " + e.getMessage());
    }
  }

  /** The first time that is due strictly after {@code after}. */
  Optional<Instant> findNextTime(Instant after, ZoneId zone) {
    ZoneRules rules = zone.getRules();
    // Local time is monotonic between two transitions, so each such period is searched in turn.
    Instant periodStart = after;
    LocalDateTime cursor = LocalDateTime.ofInstant(after, zone);
    while (true) {
      Optional<LocalDateTime> match = findNextLocalTime(cursor);
      if (match.isEmpty()) {
        return Optional.empty();
      }
      LocalDateTime local = match.get();
      ZoneOffset offset = rules.getOffset(periodStart);
      ZoneOffsetTransition end = rules.nextTransition(periodStart);
      if (end == null || local.isBefore(end.getDateTimeBefore())) {
        if (rules.getOffset(local).equals(offset) || runsInEveryHour(local)) {
          return Optional.of(local.toInstant(offset));
        }
        cursor = local;
      } else if (local.isBefore(end.getDateTimeAfter()) && !runsInEveryHour(local)) {
        return Optional.of(end.getInstant());
      } else {
        periodStart = end.getInstant();
        cursor = end.getDateTimeAfter().minusNanos(1);
      }
    }
  }

  private Optional<LocalDateTime> findNextLocalTime(LocalDateTime after) {
    return times
        .nextExecution(after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime);
  }

  private boolean runsInEveryHour(LocalDateTime match) {
    return Stream.iterate(match.withHour(0), time -> time.plusHours(1))
        .limit(24)
        .allMatch(time -> findNextLocalTime(time.minusMinutes(1)).equals(Optional.of(time)));
  }

  /** The parser reads SUN as 7, and so rejects a range that starts on Sunday or crosses it. */
  private static String expandDayRange(MatchResult range) {
    int first = parseDay(range.group(1));
    int end = parseDay(range.group(2));
    int last = end < first ? end + DAY_NAMES.size() : end;
    int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
    return IntStream.iterate(first, day -> day <= last, day -> day + step)
        .mapToObj(day -> DAY_NAMES.get(day % DAY_NAMES.size()))
        .distinct()
        .collect(Collectors.joining(","));
  }

  private static int parseDay(String day) {
    return DAY_NAMES.contains(day) ? DAY_NAMES.indexOf(day) : Integer.parseInt(day);
  }
}
