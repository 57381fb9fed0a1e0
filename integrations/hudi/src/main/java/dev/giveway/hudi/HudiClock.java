package dev.giveway.hudi;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Durations;
import dev.giveway.timeline.InstantTime;
import java.lang.reflect.Field;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;

/**
 * Makes Hudi date instants in a table's zone. Hudi keeps one zone and one last time for the whole
 * JVM, in static fields that opening a table does not set, and it waits until its clock has passed
 * that last time.
 */
final class HudiClock {
  /** A last time that is further ahead than this comes from a table in another zone. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(5);

  /** Fair, so that a stream of updates in one zone cannot keep another zone waiting. */
  private static final ReentrantLock ADMISSION = new ReentrantLock(true);

  private static final Object MONITOR = new Object();
  private static int activeCount;
  private static ZoneOffset activeOffset = ZoneOffset.UTC;
  private static HoodieTimelineTimeZone savedSetting = HoodieTimelineTimeZone.LOCAL;

  private HudiClock() {}

  /** Rejects a table whose zone Hudi has no setting for: it knows only UTC and the JVM's own. */
  static void requireSupportedZone(TableStore store) {
    Instant now = Instant.now();
    ZoneId jvmZone = ZoneId.systemDefault();
    if (!store.getConfig().keepsUtcTimes()
        && !store.getZone().getRules().getOffset(now).equals(jvmZone.getRules().getOffset(now))) {
      throw GivewayException.refused(
          "Cannot write to "
              + store.getStorage().location()
              + " from the zone "
              + jvmZone
              + ": its instants are in "
              + store.getZone()
              + ", and Hudi would date new ones in this JVM's zone. Start the JVM with -Duser.timezone="
              + store.getZone()
              + ", or correct timeline.zone with `giveway config`.");
    }
  }

  /** Selects the table's zone from now on, as Hudi's DataFrame writer alone does by itself. */
  static void selectZone(TableStore store) {
    requireSupportedZone(store);
    applySetting(
        store.getConfig().keepsUtcTimes()
            ? HoodieTimelineTimeZone.UTC
            : HoodieTimelineTimeZone.LOCAL);
  }

  /**
   * Runs work that dates instants in the table's zone, whichever that is, and after every time that
   * its metadata table holds. Work for one zone runs concurrently, and other zones wait.
   */
  static void runInTableZone(TableStore store, Runnable work) {
    Instant now = Instant.now();
    ZoneOffset offset = store.getZone().getRules().getOffset(now);
    // A log file that completes before the last compaction's time is never read.
    Duration lead =
        store
            .getMetadataTable()
            .loadTimeline()
            .lastTime()
            .flatMap(last -> last.moment(offset))
            .map(last -> Duration.between(now, last))
            .orElse(Duration.ZERO);
    if (lead.compareTo(InstantTime.MAX_LEAD) > 0) {
      throw GivewayException.refused(
          "Cannot update the metadata table of "
              + store.getStorage().location()
              + ": its last instant is "
              + Durations.formatDuration(lead)
              + " ahead of this clock in "
              + store.getZone()
              + ". Run `giveway doctor`.");
    }
    int shiftSeconds = 0;
    if (lead.compareTo(MAX_WAIT) > 0) {
      // As in the hour that repeats when daylight saving time ends.
      shiftSeconds = (int) lead.toSeconds() + 1;
    } else if (!lead.isNegative()) {
      Environment.system().sleep(lead.plusMillis(1));
    }
    enter(ZoneOffset.ofTotalSeconds(offset.getTotalSeconds() + shiftSeconds));
    try {
      work.run();
    } finally {
      exit();
    }
  }

  private static void enter(ZoneOffset offset) {
    ADMISSION.lock();
    try {
      synchronized (MONITOR) {
        while (activeCount > 0 && !activeOffset.equals(offset)) {
          MONITOR.wait();
        }
        if (activeCount == 0) {
          savedSetting = (HoodieTimelineTimeZone) readGeneratorField("commitTimeZone");
          activeOffset = offset;
          boolean local = offset.equals(ZoneId.systemDefault().getRules().getOffset(Instant.now()));
          redefineUtc(local ? ZoneOffset.UTC : offset);
          applySetting(local ? HoodieTimelineTimeZone.LOCAL : HoodieTimelineTimeZone.UTC);
        }
        activeCount++;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "Interrupted while waiting to date instants at " + offset + ".",
          e);
    } finally {
      ADMISSION.unlock();
    }
  }

  private static void exit() {
    synchronized (MONITOR) {
      if (--activeCount == 0) {
        MONITOR.notifyAll();
        redefineUtc(ZoneOffset.UTC);
        applySetting(savedSetting);
      }
    }
  }

  @SuppressWarnings("unchecked") // The field's declared type.
  private static void applySetting(HoodieTimelineTimeZone setting) {
    HoodieInstantTimeGenerator.setCommitTimeZone(setting);
    String limit = InstantTime.at(Instant.now().plus(MAX_WAIT), setting.getZoneId()).value();
    ((AtomicReference<String>) readGeneratorField("LAST_INSTANT_TIME"))
        .updateAndGet(last -> last.compareTo(limit) > 0 ? "0" : last);
  }

  /** Hudi formats by this constant's zone. The alternative is to change the JVM's default zone. */
  private static void redefineUtc(ZoneOffset offset) {
    if (!HoodieTimelineTimeZone.UTC.getZoneId().normalized().equals(offset)) {
      try {
        getField(HoodieTimelineTimeZone.class, "zoneId").set(HoodieTimelineTimeZone.UTC, offset);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Cannot set HoodieTimelineTimeZone.zoneId", e);
      }
    }
  }

  private static Object readGeneratorField(String name) {
    try {
      return getField(HoodieInstantTimeGenerator.class, name).get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot read HoodieInstantTimeGenerator." + name, e);
    }
  }

  private static Field getField(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
