/** The owner's way to let phones in: a new play link, as a QR code on this page. */
import { api, currentToken, find, reopenWithoutToken, setText } from "./page.ts";
import { hasQrCode } from "./qr.ts";

async function invite(scene: string): Promise<void> {
  // With no token the server answers this computer alone, so the dialog tells how to start it for others.
  if (!currentToken()) return find<HTMLDialogElement>("#recipe").showModal();
  const body = JSON.stringify({ role: "play", title: "QR code" });
  const { token } = await (await api(`v1/scenes/${scene}/links`, { method: "POST", body })).json();
  // Strangers are about to look at this screen, and so at its address.
  reopenWithoutToken(`qr=${token}`);
}

export function offerInvitation(scene: string, isOffered: boolean): void {
  const button = find("#invite");
  button.hidden = !isOffered || hasQrCode;
  button.onclick = () => invite(scene).catch(({ message }) => setText(find("#hint"), message));
}
