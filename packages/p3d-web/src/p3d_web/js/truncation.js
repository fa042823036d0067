// This stands first in the page, so that it runs even if the rest of the file is missing.

addEventListener("DOMContentLoaded", () => {
  if (document.getElementById("end")) return;
  const notice = document.getElementById("notice") ?? document.body;
  notice.textContent = "This file is cut short. Download or copy it again.";
});
