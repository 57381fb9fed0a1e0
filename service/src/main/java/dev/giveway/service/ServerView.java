package dev.giveway.service;

import dev.giveway.service.admission.QueueView;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Job;
import dev.giveway.table.Table;
import java.util.List;
import java.util.Optional;

/** A read-only view of a server's state. Thread-safe. */
public interface ServerView {
  /**
   * One table as of its last poll.
   *
   * @param table absent while it cannot be opened; only read from it
   * @param problems the errors that prevent serving it, or running one of its jobs
   */
  record TableView(String location, Optional<Table> table, List<Job> jobs, List<String> problems) {}

  /**
   * One publisher.
   *
   * @param tablesBehind how many tables may have events that it has not acknowledged
   * @param error its last failure, unless it has succeeded since
   */
  record PublisherView(String name, int tablesBehind, Optional<String> error) {}

  /** The tables by location. It reads no storage. */
  List<TableView> tables();

  /** A job's attempts, read from the table. An unknown table or job is rejected. */
  List<Attempt> attempts(String location, String job);

  /** Both queues, read from the coordinator. */
  List<QueueView> queues();

  List<PublisherView> publishers();
}
