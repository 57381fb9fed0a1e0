package dev.giveway.service.web;

import dev.giveway.internal.text.Texts;
import dev.giveway.service.ServerView;
import dev.giveway.service.admission.QueueView;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.table.Table;
import java.util.List;
import java.util.Optional;

/** The view of one table without a server: it has no jobs, queues or publishers. */
record StandaloneTableView(Table table) implements ServerView {
  @Override
  public List<TableView> tables() {
    return List.of(
        new TableView(table.storage().location(), Optional.of(table), List.of(), List.of()));
  }

  @Override
  public List<Attempt> attempts(String location, String job) {
    throw Texts.createUnknownNameException("job", job, List.of());
  }

  @Override
  public List<QueueView> queues() {
    return List.of();
  }

  @Override
  public List<PublisherView> publishers() {
    return List.of();
  }
}
