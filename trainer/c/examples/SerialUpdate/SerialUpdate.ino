// Classifies two analog inputs with Spinney's C library. The model arrives over the serial port, and can be replaced.
//
//   trainer train readings.csv --target state --features a0,a1 --model forest --blob 250
//   trainer export update.bin --with-vectors --count 8
//   cat update.bin > /dev/ttyACM0          (with the port open, raw and at 9600 baud)
#include <spinney.h>

// An Uno has no room for every kind of model, so the sketch compiles the library itself, with only the kind that it
// needs. On a larger board, delete these two lines.
#define SPINNEY_KINDS SPINNEY_PACKED
#include <spinney.c>

// `trainer inspect model.json` prints yours, and `trainer export model.h --names` defines it as MODEL_FINGERPRINT.
const uint32_t FINGERPRINT = 0x00000000;

// An update goes to the slot that is not in use. Words keep it aligned. Both fit an Uno's RAM; give a larger board more.
uint32_t slots[2][512 / 4] __attribute__((aligned(4)));
uint8_t free_slot;
spinney_model model;

void setup() {
  Serial.begin(9600);
}

void take_update() {
  // This ends when the line has been quiet for a second.
  size_t length = Serial.readBytes((char *)slots[free_slot], sizeof slots[0]);
  int error = spinney_update(&model, slots[free_slot], length, FINGERPRINT, NULL, 0);
  if (error) {
    Serial.print(F("Refused, with error "));
    Serial.println(error);
  } else {
    free_slot = !free_slot;
    Serial.println(F("Updated"));
  }
}

void classify() {
  int16_t row[2] = {(int16_t)analogRead(A0), (int16_t)analogRead(A1)};
  int32_t class_index;
  const char *label;
  size_t length;
  // This fails until there is a model.
  if (spinney_classify_i16(&model, row, 2, &class_index) || spinney_label(&model, class_index, &label, &length)) return;
  Serial.write((const uint8_t *)label, length);
  Serial.println();
}

void loop() {
  static unsigned long last;
  if (Serial.available()) take_update();
  if (millis() - last >= 1000) {
    last = millis();
    classify();
  }
}
