package dev.giveway.records.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** A random logical schema, and files that each store it in their own way. */
public final class RandomTable {
  private static final List<String> LEAVES =
      List.of(
          "boolean %s",
          "int32 %s",
          "int32 %s (INTEGER(32,false))",
          "int32 %s (DECIMAL(5,2))",
          "int64 %s",
          "int64 %s (INTEGER(64,false))",
          "int64 %s (TIMESTAMP(MICROS,true))",
          "float %s",
          "double %s",
          "int96 %s",
          "binary %s (STRING)",
          "binary %s",
          "binary %s (DECIMAL(38,4))",
          "fixed_len_byte_array(5) %s (DECIMAL(11,2))",
          "fixed_len_byte_array(16) %s (DECIMAL(38,0))",
          "fixed_len_byte_array(16) %s (UUID)",
          "fixed_len_byte_array(2) %s (FLOAT16)");
  private static final double[] ODD_NUMBERS = {
    Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.MIN_VALUE
  };

  /** {@code kind} is struct, list, map, or the pattern of a leaf. */
  private record Field(String name, String kind, boolean nullable, List<Field> children) {
    boolean addedLater() {
      return nullable && name.matches("f\\d*[02468]");
    }
  }

  private final Random random;
  private final List<Field> fields = new ArrayList<>();
  private int names;

  public RandomTable(Random random) {
    this.random = random;
    fields.add(new Field("first", pickRandom(LEAVES), false, List.of()));
    for (int i = random.nextInt(7); i > 0; i--) {
      fields.add(createField("f" + names++, 0));
    }
  }

  private <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Field createField(String name, int depth) {
    boolean nullable = random.nextInt(3) > 0;
    int kind = depth > 2 ? -1 : random.nextInt(7);
    Field key = new Field(kind == 0 ? "always" : "key", pickRandom(LEAVES), false, List.of());
    return switch (kind) {
      case 0 ->
          new Field(
              name,
              "struct",
              nullable,
              List.of(
                  createField("f" + names++, depth + 1),
                  key,
                  createField("f" + names++, depth + 1)));
      case 1 -> new Field(name, "list", nullable, List.of(createField("element", depth + 1)));
      case 2 -> new Field(name, "map", nullable, List.of(key, createField("value", depth + 1)));
      default -> new Field(name, pickRandom(LEAVES), nullable, List.of());
    };
  }

  /** Leaves out some nullable fields, makes others required, and may use the older list forms. */
  public MessageType nextSchema() {
    return TestFiles.schema(declareStruct(fields, random.nextBoolean()));
  }

  private String declareStruct(List<Field> members, boolean old) {
    List<String> texts = new ArrayList<>();
    for (Field member : members) {
      if (!member.addedLater() || random.nextInt(3) > 0) {
        texts.add(declareField(member, pickRepetition(member), member.name, old));
      }
    }
    if (random.nextInt(4) == 0) {
      Collections.shuffle(texts, random);
    }
    return String.join(" ", texts);
  }

  private String pickRepetition(Field field) {
    return field.addedLater() || (field.nullable && random.nextInt(3) > 0)
        ? "optional"
        : "required";
  }

  private String declareField(Field field, String repetition, String name, boolean old) {
    String group = repetition + " group " + name;
    Field last = field.children.isEmpty() ? null : field.children.get(field.children.size() - 1);
    return switch (field.kind) {
      case "struct" -> group + " { " + declareStruct(field.children, old) + " }";
      case "list" ->
          old
              ? group + " (LIST) { " + declareField(last, "repeated", "array", true) + " }"
              : group
                  + " (LIST) { repeated group list { "
                  + declareField(last, pickRepetition(last), "element", false)
                  + " } }";
      case "map" ->
          "%s (MAP) { repeated group %s { %s %s } }"
              .formatted(
                  group,
                  old ? "map (MAP_KEY_VALUE)" : "key_value",
                  declareField(field.children.get(0), "required", "key", old),
                  declareField(last, pickRepetition(last), "value", old));
      default -> repetition + " " + field.kind.formatted(name) + ";";
    };
  }

  public List<Group> createRows(MessageType schema, int count) {
    int distinct = pickRandom(List.of(1, 5, 300, Integer.MAX_VALUE));
    int nullsInTen = pickRandom(List.of(0, 1, 5, 10));
    List<Group> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      rows.add(fillGroup(new SimpleGroup(schema), distinct, nullsInTen));
    }
    return rows;
  }

  private Group fillGroup(Group group, int distinct, int nullsInTen) {
    for (Type type : group.getType().getFields()) {
      int count =
          switch (type.getRepetition()) {
            case REQUIRED -> 1;
            case OPTIONAL -> random.nextInt(10) < nullsInTen ? 0 : 1;
            case REPEATED -> random.nextInt(4);
          };
      for (int i = 0; i < count; i++) {
        if (type.isPrimitive()) {
          addValue(group, type.asPrimitiveType(), new SplittableRandom(random.nextInt(distinct)));
        } else {
          fillGroup(group.addGroup(type.getName()), distinct, nullsInTen);
        }
      }
    }
    return group;
  }

  private static void addValue(Group group, PrimitiveType type, SplittableRandom source) {
    String name = type.getName();
    long bits = source.nextLong() >> source.nextInt(64);
    double number =
        source.nextInt(20) == 0 ? ODD_NUMBERS[source.nextInt(ODD_NUMBERS.length)] : bits / 8.0;
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(name, source.nextBoolean());
      case INT32 -> group.add(name, (int) bits);
      case INT64 -> group.add(name, bits);
      case FLOAT -> group.add(name, (float) number);
      case DOUBLE -> group.add(name, number);
      case INT96 -> {
        ByteBuffer time = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
        time.putLong(source.nextLong(86_400_000_000_000L)).putInt(2_440_580 + source.nextInt(300));
        group.add(name, Binary.fromConstantByteArray(time.array()));
      }
      case BINARY, FIXED_LEN_BYTE_ARRAY -> group.add(name, createBinary(type, source));
    }
  }

  private static Binary createBinary(PrimitiveType type, SplittableRandom source) {
    if (LogicalTypeAnnotation.stringType().equals(type.getLogicalTypeAnnotation())) {
      return Binary.fromString(
          "a".repeat(source.nextInt(24))
              + "\0é😀z".substring(0, source.nextInt(3))
              + source.nextInt(50));
    }
    int least = type.getLogicalTypeAnnotation() == null ? 0 : 1;
    byte[] bytes =
        new byte[type.getTypeLength() > 0 ? type.getTypeLength() : source.nextInt(least, 17)];
    source.nextBytes(bytes);
    Arrays.fill(bytes, 0, source.nextInt(bytes.length + 1), (byte) -source.nextInt(2));
    return Binary.fromConstantByteArray(bytes);
  }
}
