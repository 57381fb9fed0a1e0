package dev.giveway.lock;

import dev.giveway.Environment;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of a lease lock's files. It is empty and its name encodes all fields, so one listing shows
 * the lock's whole state and no content can be corrupt.
 *
 * @param ticket the position in the queue; 0 for a claim
 * @param since when the file was first written, by its owner's clock; only for messages
 */
record LockFile(Kind kind, long ticket, Instant since, String id, String owner) {
  /** The order in which waiters are served. */
  static final Comparator<LockFile> QUEUE_ORDER =
      Comparator.comparingLong(LockFile::ticket)
          .thenComparing(LockFile::since)
          .thenComparing(LockFile::id);

  private static final int MAX_OWNER_LENGTH = 120;
  private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9@._=-]");
  private static final Pattern NAME =
      Pattern.compile("(claim|wait)_(\\d{1,18})_(\\d{1,18})_([0-9a-f-]+)_(.*)");

  enum Kind {
    /** Its owner holds the lock, or is finding out whether it may. */
    CLAIM,
    /** Its owner is in the queue. */
    WAIT
  }

  /** A file whose name has never been used, so that no delayed delete can hit it. */
  static LockFile create(Kind kind, long ticket, Environment environment) {
    // HDFS forbids a colon in a name.
    String owner = UNSAFE.matcher(environment.owner().replace(':', '=')).replaceAll("-");
    return new LockFile(
        kind,
        ticket,
        Instant.ofEpochMilli(Math.max(0, environment.now().toEpochMilli())),
        environment.randomUuid().toString(),
        owner.substring(0, Math.min(owner.length(), MAX_OWNER_LENGTH)).replace('=', ':'));
  }

  /** Returns nothing for a file that is not the lock's. */
  static Optional<LockFile> parse(String name) {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new LockFile(
            parts.group(1).equals("claim") ? Kind.CLAIM : Kind.WAIT,
            Long.parseLong(parts.group(2)),
            Instant.ofEpochMilli(Long.parseLong(parts.group(3))),
            parts.group(4),
            parts.group(5).replace('=', ':')));
  }

  String getName() {
    return String.join(
        "_",
        kind == Kind.CLAIM ? "claim" : "wait",
        Long.toString(ticket),
        Long.toString(since.toEpochMilli()),
        id,
        owner.replace(':', '='));
  }
}
