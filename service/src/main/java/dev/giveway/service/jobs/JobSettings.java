package dev.giveway.service.jobs;

import dev.giveway.GivewayException;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.LayoutHistory;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.clustering.Rewriter;
import dev.giveway.format.Setting;
import dev.giveway.internal.text.Texts;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.service.support.Values;
import dev.giveway.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The settings that a job's attempts use. Immutable. */
public final class JobSettings {
  private final Values values;
  private final List<String> problems;

  private JobSettings(Values values, List<String> problems) {
    this.values = values;
    this.problems = List.copyOf(problems);
  }

  /** Loads stored values, ignoring and reporting any that is not valid. */
  static JobSettings load(Map<String, String> stored) {
    Map<String, String> typed = new HashMap<>(stored);
    Values all = new Values(JobSetting.ALL, stored);
    // A job that stores no size was never a clustering job, whatever has become of its kind.
    JobSetting.Kind kind =
        stored.containsKey(JobSetting.TARGET_SIZE.key())
            ? all.get(JobSetting.KIND)
            : JobSetting.Kind.MAINTENANCE;
    typed.put(JobSetting.KIND.key(), Texts.formatEnum(kind));
    JobSettings settings =
        new JobSettings(new Values(JobSetting.getSettingsFor(kind), typed), all.problems());
    return settings.dropSortIfInvalid(settings::order);
  }

  /** A new job's values: {@code given}, and the current default of every other setting. */
  static Map<String, String> createValues(Map<String, String> given, Table table) {
    Values requested =
        new Values(JobSetting.ALL, Values.validate(JobSetting.ALL, "job setting", given));
    JobSetting.Kind kind = requested.get(JobSetting.KIND);
    Map<String, String> defaults =
        new TreeMap<>(
            new Values(
                    JobSetting.getSettingsFor(kind),
                    Map.of(JobSetting.KIND.key(), Texts.formatEnum(kind)))
                .texts());
    if (requested.get(JobSetting.CRON).isPresent()
        || requested.get(JobSetting.SMALL_FILES).isPresent()) {
      defaults.put(JobSetting.EVERY.key(), "off");
    }
    return applyChanges(defaults, given, table.snapshot().schema());
  }

  /** The one validation of {@code create} and {@code alter}. */
  static Map<String, String> applyChanges(
      Map<String, String> stored, Map<String, String> given, Optional<Schema> schema) {
    Map<String, String> changed = new TreeMap<>(stored);
    Map<String, String> updates = new TreeMap<>(given);
    JobSettings before = load(stored);
    // An empty value is also the way to remove a stored key that this version does not know.
    given.forEach((key, text) -> {
      if (text.isBlank() && !before.texts().containsKey(key) && changed.keySet().remove(key)) {
        updates.remove(key);
      }
    });
    Map<String, String> checked = Values.validate(JobSetting.ALL, "job setting", updates);
    for (String key : checked.keySet()) {
      if (!before.texts().containsKey(key)) {
        throw GivewayException.refused(
            "A " + Texts.formatEnum(before.kind()) + " job has no setting " + key + ".");
      }
    }
    Map<String, String> effective = new TreeMap<>(before.withValidSort(schema).texts());
    effective.putAll(checked);
    JobSettings after = new JobSettings(new Values(JobSetting.ALL, effective), List.of());
    if (after.kind() != before.kind()) {
      throw GivewayException.refused(
          "A job keeps its kind: cannot change kind from %s to %s. Drop it and create another."
              .formatted(Texts.formatEnum(before.kind()), Texts.formatEnum(after.kind())));
    }
    if (checked.containsKey(JobSetting.LAYOUT.key())
        && !checked.containsKey(JobSetting.SORT.key())
        && after.get(JobSetting.LAYOUT) != RowOrder.Kind.LINEAR
        && after.order().columns().isEmpty()) {
      throw GivewayException.refused(
          "layout="
              + Texts.formatEnum(after.get(JobSetting.LAYOUT))
              + "  has no effect without columns. Add them, as in sort=city,ts.");
    }
    after.requireSortable(schema);
    changed.putAll(checked);
    return changed;
  }

  /**
   * {@code changes}, and what follows if they set part of an inherited layout: the job no longer
   * inherits, and keeps the table's present values for the other parts.
   */
  Map<String, String> completeLayoutChange(Map<String, String> changes, Table table) {
    Set<String> keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    changes.keySet().forEach(key -> keys.add(key.strip()));
    if (!get(JobSetting.INHERIT_LAYOUT)
        || keys.contains(JobSetting.INHERIT_LAYOUT.key())
        || Stream.of(JobSetting.SORT, JobSetting.LAYOUT, JobSetting.TARGET_SIZE)
            .noneMatch(setting -> keys.contains(setting.key()))) {
      return changes;
    }
    Map<String, String> completed = new TreeMap<>(Map.of(JobSetting.INHERIT_LAYOUT.key(), "off"));
    new LayoutHistory(table)
        .ifTableLayout(
            table.snapshot(),
            (order, targetFileBytes) -> {
              completed.put(JobSetting.TARGET_SIZE.key(), targetFileBytes.toString());
              if (!order.columns().isEmpty()) {
                completed.put(JobSetting.SORT.key(), String.join(",", order.columns()));
                completed.put(JobSetting.LAYOUT.key(), Texts.formatEnum(order.kind()));
              }
            });
    completed.keySet().removeIf(keys::contains);
    completed.putAll(changes);
    return completed;
  }

  /** These settings, without a sort that the table's columns no longer allow. */
  JobSettings withValidSort(Optional<Schema> schema) {
    return dropSortIfInvalid(() -> requireSortable(schema));
  }

  private void requireSortable(Optional<Schema> schema) {
    RowOrder order = order();
    if (!order.columns().isEmpty()) {
      schema.ifPresent(columns -> Rewriter.parquet().validate(order, columns));
    }
  }

  private JobSettings dropSortIfInvalid(Runnable check) {
    try {
      check.run();
      return this;
    } catch (GivewayException e) {
      Map<String, String> unsorted = new HashMap<>(texts());
      unsorted.remove(JobSetting.SORT.key());
      return new JobSettings(
          new Values(JobSetting.getSettingsFor(kind()), unsorted),
          Stream.concat(
                  problems.stream(), Stream.of("The stored sort is ignored. " + e.getMessage()))
              .toList());
    }
  }

  public <T> T get(Setting<T> setting) {
    return values.get(setting);
  }

  public JobSetting.Kind kind() {
    return get(JobSetting.KIND);
  }

  public RowOrder order() {
    List<String> columns = get(JobSetting.SORT);
    return columns.isEmpty() ? RowOrder.none() : new RowOrder(get(JobSetting.LAYOUT), columns);
  }

  /** The planner that these settings describe. */
  public PlanBuilder planner(Clustering clustering) {
    PlanBuilder planner =
        clustering
            .newPlan()
            .order(order())
            .targetFileBytes(get(JobSetting.TARGET_SIZE))
            .partitions(get(JobSetting.PARTITIONS));
    planner = get(JobSetting.MAX_PLAN_SIZE).map(planner::maxPlanBytes).orElse(planner);
    planner = get(JobSetting.INSIST_AFTER).map(planner::insistAfter).orElse(planner);
    planner = get(JobSetting.INHERIT_LAYOUT) ? planner.inheritLayouts() : planner;
    return get(JobSetting.CANCELLABLE) ? planner : planner.notCancellable();
  }

  /** Every setting of the job's kind. Creating a job from these gives the same job. */
  public Map<String, String> texts() {
    return values.texts();
  }

  /** Why stored values were ignored. */
  public List<String> problems() {
    return problems;
  }
}
