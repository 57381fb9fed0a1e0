import dev.giveway.clustering.Clustering;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;

public class Trips {
  static final Schema TRIP =
      SchemaBuilder.record("trip").fields().requiredString("id").requiredLong("fare").endRecord();

  public static void main(String[] args) {
    try (Table table = Table.create(args[0], TableDefinition.keyedBy("id"))) {
      TableWriter writer = TableWriter.on(table);
      writer.upsert(trip("a", 10));
      writer.upsert(trip("b", 20));
      Clustering.on(table).newPlan().schedule();
      System.out.println("Cancelled " + writer.upsert(trip("a", 11)).cancelledPlans());
    }
  }

  static Input trip(String id, long fare) {
    return Input.of(
        List.of(new GenericRecordBuilder(TRIP).set("id", id).set("fare", fare).build()));
  }
}
