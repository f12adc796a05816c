package cart

import "testing"

func TestReceiptPathKeepsDrive(t *testing.T) {
	if got, want := ReceiptPath(`C:\shop`, 42), `C:\shop\receipts\000042.txt`; got != want {
		t.Errorf("ReceiptPath() = %q, want %q", got, want)
	}
}
