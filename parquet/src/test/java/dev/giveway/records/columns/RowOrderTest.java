package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.GivewayException;
import java.util.List;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowOrderTest {
  private static final MessageType SCHEMA =
      TestFiles.schema(
          """
          optional binary _hoodie_file_name (STRING);
          optional group place { optional double lat; }
          optional group tags (LIST) { repeated int32 array; }
          optional fixed_len_byte_array(12) span (INTERVAL);
          """);

  @Test
  void survivesItsTextFormWhateverTheNames() {
    List<String> names = List.of("a,b", "back\\", "(x)", " two\nlines");
    for (RowOrder order :
        List.of(
            RowOrder.none(),
            RowOrder.linear(names),
            RowOrder.zOrder(names),
            RowOrder.hilbert(names))) {
      assertThat(RowOrder.parse(order.toString())).isEqualTo(order);
    }
    assertThat(RowOrder.zOrder(List.of("city", "ts"))).hasToString("zorder(city,ts)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "spiral(a)",
        "linear",
        "linear()",
        "linear(a,a)",
        "none(a)",
        "zorder(a,b,c,d,e,f,g,h,i)"
      })
  void rejectsTextThatIsNoOrder(String text) {
    assertThat(catchThrowableOfType(GivewayException.class, () -> RowOrder.parse(text)).code())
        .isEqualTo(GivewayException.Code.REFUSED);
  }

  @ParameterizedTest
  @CsvSource({
    "lat,Choose from: place.lat.",
    "place,struct",
    "tags.array,inside a list",
    "span,no order",
    "_hoodie_file_name,changes it"
  })
  void rejectsAColumnByName(String column, String reason) {
    assertThatThrownBy(() -> RowOrder.linear(List.of("place.lat", column)).validate(SCHEMA))
        .hasMessageContainingAll("'" + column + "'", reason);
  }
}
