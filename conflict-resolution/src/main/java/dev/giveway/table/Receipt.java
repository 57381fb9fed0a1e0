package dev.giveway.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;

/**
 * Identifies a commit that must happen at most once, however often and by however many processes it
 * is tried. The table keeps each producer's greatest committed sequence number permanently, and
 * takes every number up to it as committed. So a producer commits its numbers in order, and never
 * gives one number to two different sets of rows.
 *
 * @param producer up to 200 lower-case letters, digits and hyphens
 */
public record Receipt(String producer, long sequence) {
  public Receipt {
    if (!producer.matches("[a-z0-9-]{1,200}")) {
      throw GivewayException.refused(
          "producer must be 1 to 200 lower-case letters, digits and hyphens, got '"
              + producer
              + "'.");
    }
  }

  boolean isRecorded(Storage storage) {
    try {
      return storage
          .read(getPath())
          .filter(last -> Long.parseLong(new String(last, UTF_8).strip()) >= sequence)
          .isPresent();
    } catch (NumberFormatException e) {
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "The file " + getPath() + " is corrupt: expected its producer's last sequence number.",
          e);
    }
  }

  /** Makes the receipt part of a commit's journal entry, so that both happen or neither does. */
  void writeTo(Transaction transaction) {
    transaction.publishFile(getPath(), Long.toString(sequence).getBytes(UTF_8));
  }

  private StoragePath getPath() {
    return TablePaths.RECEIPTS.resolve(producer);
  }
}
